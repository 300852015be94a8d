; Shows both pads some frames after it has read them, and the number of the frame at once, as three rows of eight
; sprites. `src/laggard.rs` sets the lags, and reads the picture. The frames and pads are where the witness has them.

frames  = $00       ; two bytes
pads    = $04       ; two bytes, with A in the lowest bit
row_y   = $10
bits    = $11
history = $0300     ; a page for each pad, by the low byte of the frame

.segment "HEADER"
    .byte "NES", $1A, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0

.code
; The lag in the first 1,024 frames, and in the next. They take turns from then on.
lags:
    .byte 0, 0

.macro write value, address
    lda #value
    sta address
.endmacro

start:
    sei
    ldx #$FF
    txs
    write $40, $4017
    ldx #3
@warm_up:
    bit $2002
    bpl @warm_up
    dex
    bne @warm_up
    write $3F, $2006
    write $10, $2006
    write $0F, $2007    ; a black backdrop
    lda #$30            ; and white sprites
    sta $2007
    sta $2007
    sta $2007
    lda #$FF
@hide_sprites:
    sta $2004
    inx
    bne @hide_sprites
    write $04, $4015
    write $C0, $4008
    write $08, $400B
    write $14, $2001
    write $80, $2000
@idle:
    jmp @idle

; Writes the next row of sprites, with one on screen for each bit of A that is set.
show_row:
    sta bits
    ldy #32
@sprite:
    lda #$FF
    lsr bits
    bcc @place
    lda row_y
@place:
    sta $2004
    write 0, $2004
    sta $2004
    sty $2004
    tya
    clc
    adc #16
    tay
    cpy #32 + 8 * 16
    bne @sprite
    lda row_y
    clc
    adc #16
    sta row_y
    rts

vblank:
    write 1, $4016
    write 0, $4016
    ldx #1
@pad:
    ldy #8
@button:
    lda $4016, x
    lsr
    ror pads, x
    dey
    bne @button
    dex
    bpl @pad
    inc frames
    bne @remember
    inc frames + 1
@remember:
    ldx frames
    lda pads + 1
    sta history + $100, x
    lda pads
    sta history, x
    ora #$80
    sta $400A           ; the first pad sets the pitch of a hum
    lda frames + 1
    lsr
    lsr
    and #1
    tay
    txa
    sec
    sbc lags, y
    tax
    write 0, $2003
    write 64, row_y
    lda history, x
    jsr show_row
    lda history + $100, x
    jsr show_row
    lda frames
    jsr show_row
    write 0, $2003
    rti

.segment "VECTORS"
    .addr vblank, start, start
