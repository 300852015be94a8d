; For mapper 30. Each press of A clears one more byte of the flash chip's first bank, and B erases them again.
; The count of cleared bytes is read back from the chip on every frame.

cleared  = $00
buttons  = $01
before   = $02
save     = $9000    ; in bank 0
bank     = $C000

.segment "HEADER"
    .byte "NES", $1A, 2, 0, $E2, $10, 0, 0, 0, 0, 0, 0, 0, 0

.macro send chip_bank, address, value
    lda #chip_bank
    sta bank
    lda #value
    sta address
.endmacro

.macro unlock
    send 1, $9555, $AA
    send 0, $AAAA, $55
.endmacro

.code
start:
    sei
    lda #$80
    sta $2000
idle:
    jmp idle

frame:
    lda #1
    sta $4016
    lda #0
    sta $4016
    sta bank
    lda $4016
    lsr a
    lda $4016
    rol a
    and #3
    sta buttons     ; A in bit 0, B in bit 1
    ldx #$FF
@count:
    inx
    lda save, x
    beq @count
    stx cleared

    lda buttons
    cmp before
    sta before
    beq @done
    cmp #1
    bne @not_a
    unlock
    send 1, $9555, $A0
    send 0, {save, x}, 0
    rti
@not_a:
    cmp #2
    bne @done
    unlock
    send 1, $9555, $80
    unlock
    send 0, save, $30
@done:
    rti

.segment "VECTORS"
    .addr frame, start, start
