; Writes and reads at random all over the cartridge and the picture and sound chips, to reach every corner of a board.
; It runs from RAM, so that no bank switch stops it, and the test repeats this bank through the ROM.

seed    = $00       ; two bytes
address = $02
digest  = $04
in_ram  = $0300

.segment "HEADER"
    .byte "NES", $1A, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0

.code
start:
    sei
    ldx #0
@copy:
    lda scribble, x
    sta in_ram, x
    inx
    bne @copy
    inc seed
    jmp in_ram

scribble:
.org in_ram
    jsr random
    sta address
    jsr random
    cmp #$41
    bcs @cartridge
    lsr
    bcc @picture
    lda address                 ; $4000 to $401F
    and #$1F
    sta address
    lda #$40
    bne @cartridge
@picture:
    lda #$20
@cartridge:
    sta address + 1
    ldy #0
    lda (address), y
    adc digest
    sta digest
    jsr random
    ldx address + 1
    cpx #$20
    bne @write
    and #$7F                    ; no NMI, whose vector is in a bank that comes and goes
@write:
    sta (address), y
    lda $4016                   ; the pad steers all that follows
    eor seed
    ora #2
    sta seed
    jmp in_ram

random:
    ldx #7
    lda seed
@shift:
    asl
    rol seed + 1
    bcc @next
    eor #$2D
@next:
    dex
    bne @shift
    sta seed
    eor seed + 1
    inc seed + 1
    eor digest
    rts
.reloc

.segment "VECTORS"
    .addr start, start, start
