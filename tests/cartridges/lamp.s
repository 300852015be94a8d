; The whole picture is white while A is held on either pad, and otherwise black. The pads are in RAM where the witness
; cartridge has them.

pads = $04

.segment "HEADER"
    .byte "NES", $1A, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0

.code
start:
    sei
    ldx #3
@warm_up:
    bit $2002
    bpl @warm_up
    dex
    bne @warm_up
    lda #$80
    sta $2000
@idle:
    jmp @idle

; With drawing off, the picture is the first colour of the palette.
vblank:
    ldx #1
    stx $4016
    dex
    stx $4016
    lda $4016
    and #1
    sta pads
    lda $4017
    and #1
    sta pads + 1
    ora pads
    tay
    lda #$3F
    sta $2006
    stx $2006
    lda colours, y
    sta $2007
    stx $2006
    stx $2006
    rti

colours:
    .byte $0F, $30

.segment "VECTORS"
    .addr vblank, start, start
