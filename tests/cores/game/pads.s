; A SNES game for Contra Link's tests. Its picture has a band of 56 lines for each of four pads, from the top down. A band
; is dark blue at rest, and white while its pad holds any button. Pads 3 and 4 need a multitap in the second port.
;
;   cl65 -t none -C lorom.cfg -o pads.sfc pads.s

.p816

frames  = $00           ; 2 bytes: the count of frames.
pads    = $10           ; 2 bytes for each pad, as the console reads it: B is the top bit.
sum     = $20           ; 2 bytes: a sum of all input so far.
before  = $30           ; The pads of the frame before.
bands   = $40           ; The HDMA table: for each band, its lines, two colour numbers and a colour. Then a 0.
presses = $700000       ; Battery RAM: byte N counts the presses of A on pad N.

BAND_LEN = 5
BUTTON_A = $80
AT_REST  = $2800
HELD     = $7FFF

INIDISP  = $2100
JOYOUT   = $4016
JOYSER1  = $4017
NMITIMEN = $4200
WRIO     = $4201
HDMAEN   = $420C
RDNMI    = $4210
DMAP0    = $4300

.segment "CODE"
reset:
        sei
        clc
        xce
        rep #$30
        .a16
        .i16
        ldx #$1FFF
        txs
        lda #0
        tcd
        sep #$30
        .a8
        .i8
        lda #$80
        sta INIDISP
        ldx #$33                ; No layer, window or colour math: the picture is all backdrop.
:       stz INIDISP,x
        dex
        bne :-
        ldx #$7F
:       stz $00,x
        dex
        bpl :-

        lda presses+4           ; New battery RAM may hold anything.
        cmp #'P'
        beq has_save
        lda #0
        ldx #3
:       sta presses,x
        dex
        bpl :-
        lda #'P'
        sta presses+4
has_save:
        lda #56
        .repeat 4, band
        sta bands+band*BAND_LEN
        .endrepeat
        lda #3                  ; Two bytes to CGADD, and then two to CGDATA.
        sta DMAP0
        lda #$21
        sta DMAP0+1
        lda #bands
        sta DMAP0+2
        stz DMAP0+3
        stz DMAP0+4
        lda RDNMI               ; HDMA must not be started in the middle of a picture.
:       lda RDNMI
        bpl :-
        jsr paint
        lda #1
        sta HDMAEN
        lda #$0F
        sta INIDISP
        lda #$80
        sta NMITIMEN
:       wai
        bra :-

vertical_blank:
        lda RDNMI
        jsr read_pads
        jsr count
        jsr paint
ignore: rti

; A multitap gives pads 2 and 3 on the second port's two data lines, and pads 4 and 5 once WRIO's top bit is low.
read_pads:
        ldx #7
:       lda pads,x
        sta before,x
        dex
        bpl :-
        lda #$FF
        sta WRIO
        lda #1
        sta JOYOUT
        lda JOYSER1             ; Only a multitap holds the second data line high during the latch.
        and #2
        tay
        stz JOYOUT
        ldx #16
:       lda JOYOUT
        lsr
        rol pads
        rol pads+1
        lda JOYSER1
        lsr
        rol pads+2
        rol pads+3
        lsr
        rol pads+4
        rol pads+5
        dex
        bne :-
        tya
        beq done
        lda #$7F
        sta WRIO
        ldx #16
:       lda JOYSER1
        lsr
        rol pads+6
        rol pads+7
        dex
        bne :-
        lda #$FF
        sta WRIO
done:   rts

count:
        .repeat 4, pad
        lda before+2*pad
        eor #$FF
        and pads+2*pad
        and #BUTTON_A
        beq :+
        lda presses+pad
        inc
        sta presses+pad
:
        .endrepeat
        rep #$20
        .a16
        inc frames
        lda sum
        .repeat 4, pad
        asl
        adc pads+2*pad
        .endrepeat
        sta sum
        sep #$20
        .a8
        rts

paint:
        rep #$20
        .a16
        .repeat 4, pad
        lda pads+2*pad
        beq :+
        lda #HELD ^ AT_REST
:       eor #AT_REST
        sta bands+pad*BAND_LEN+3
        .endrepeat
        sep #$20
        .a8
        rts

.segment "HEADER"
        .byte "CONTRA LINK PADS     "
        .byte $20               ; LoROM.
        .byte $02               ; ROM, RAM and a battery.
        .byte $05               ; 32 KB of ROM.
        .byte $01               ; 2 KB of RAM.
        .byte $01               ; NTSC.
        .byte $00, $00
        .word $FFFF, $0000      ; A checksum and its complement, which emulators only compare with each other.
        .word 0, 0, ignore, ignore, ignore, vertical_blank, 0, ignore
        .word 0, 0, ignore, 0, ignore, ignore, reset, ignore
