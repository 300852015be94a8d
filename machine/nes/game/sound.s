; Sound effects and the bass line. Each note ends by itself, on the chip's own timer.

DASH_SOUND = 0
STAR_SOUND = 5
BUMP_SOUND = 10
MINE_SOUND = 15

.rodata
; A channel's offset from $4000, and its four registers.
sounds:
    .byte $04, $44, $82, $80, $4A
    .byte $00, $85, $AB, $90, $A0
    .byte $04, $83, $08, $F0, $4B
    .byte $0C, $07, $00, $0C, $08
bass_notes:    .word 507, 507, 253, 426, 379, 379, 189, 338
fanfare_notes: .byte 213, 169, 142, 106

.code
; Y: a sound. X is kept.
play_sound:
    txa
    pha
    ldx sounds, y
@register:
    iny
    lda sounds, y
    sta $4000, x
    inx
    txa
    and #3
    bne @register
    pla
    tax
    rts

play_bass:
    lda frame
    and #15
    bne @done
    lda frame
    lsr
    lsr
    lsr
    and #%00001110
    tax
    lda #40
    sta $4008
    lda bass_notes, x
    sta $400A
    lda bass_notes + 1, x
    ora #$08
    sta $400B
@done:
    rts

play_fanfare:
    lda frame
    and #7
    bne @done
    lda frame
    lsr
    lsr
    lsr
    and #3
    tax
    lda #$83
    sta $4000
    lda #$08
    sta $4001
    ldy fanfare_notes, x
    sty $4002
    sta $4003
@done:
    rts
