; Keeps in RAM what it has seen, so that a test can judge a match from outside. `src/games.rs` names the addresses.
; It also hums one note, and shows twelve sprites on one line.

frames   = $00      ; four bytes
pads     = $04      ; two bytes, with A in the lowest bit
port_2   = $06      ; all of $4017, for the Zapper
resets   = $07
digest   = $08      ; four bytes, of everything below so far
constant = $0C      ; a byte of ROM, for cheats to change
changes  = $0E      ; how often each pad has changed
later    = $10      ; pads 3 and 4 as a Four Score gives them, then as the Famicom does
landmark = $0700    ; sixteen bytes to find this RAM by, one of which is read on every frame
saved    = $6000    ; the digest and the pads, in battery RAM
keepsake = $6010    ; a byte of battery RAM that is only read

.segment "HEADER"
    .byte "NES", $1A, 1, 1, $02, 0, 0, 0, 0, 0, 0, 0, 0, 0

.code
rom_byte:
    .byte $11

.macro write value, address
    lda #value
    sta address
.endmacro

start:
    sei
    ldx #$FF
    txs
    inc resets
    write $40, $4017
    ldx #15
@landmark:
    txa
    asl
    asl
    asl
    eor #$C5
    sta landmark, x
    dex
    bpl @landmark
    ldx #3
@warm_up:
    bit $2002
    bpl @warm_up
    dex
    bne @warm_up
    write $3F, $2006
    stx $2006
@palette:
    txa
    eor #$21
    sta $2007
    inx
    cpx #32
    bne @palette
    ldx #0
    stx $2003
@sprite:
    write 100, $2004
    write 0, $2004
    write 1, $2004
    stx $2004
    txa
    clc
    adc #16
    tax
    cpx #12 * 16
    bne @sprite
    write 0, $2003
    write $04, $4015
    write $C0, $4008
    write $FD, $400A
    write $08, $400B
    write $1E, $2001
    write $80, $2000
@idle:
    jmp @idle

; Adds A to the digest, and multiplies that by 257.
absorb:
    clc
    adc digest
    sta digest
    .repeat 3, byte
        adc digest + byte + 1
        sta digest + byte + 1
    .endrepeat
    rts

read_later_pads:
    ldx #1
@port:
    ldy #8
@button:
    lda $4016, x
    lsr
    ror later, x
    dey
    bne @button
    lda later, x
    jsr absorb
    dex
    bpl @port
    write 1, $4016
    write 0, $4016
    ldx #1
@famicom_port:
    ldy #8
@famicom_button:
    lda $4016, x
    lsr
    lsr
    ror later + 2, x
    dey
    bne @famicom_button
    dex
    bpl @famicom_port
    rts

vblank:
    write 1, $4016
    write 0, $4016
    ldx #0
@pad:
    lda pads, x
    pha
    ldy #8
@button:
    lda $4016, x
    sta port_2
    lsr
    ror pads, x
    dey
    bne @button
    pla
    cmp pads, x
    beq @same
    inc changes, x
@same:
    lda pads, x
    sta saved + 4, x
    jsr absorb
    inx
    cpx #2
    bne @pad
    lda port_2
    and #$18            ; the Zapper's trigger and light
    jsr absorb
    jsr read_later_pads
    lda rom_byte
    sta constant
    jsr absorb
    lda keepsake
    jsr absorb
    lda landmark + 7
    jsr absorb
    ldx #3
@save:
    lda digest, x
    sta saved, x
    dex
    bpl @save
@count:
    inx
    inc frames, x
    beq @count
    rti

.segment "VECTORS"
    .addr vblank, start, start
