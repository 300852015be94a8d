; Star Scramble, the built-in game. Two ships race for a star, and the first to ten wins.
; The pad steers, A or B dashes, a bump knocks the other ship away, and a mine costs a star.

PPU_CTRL    = $2000
PPU_MASK    = $2001
PPU_STATUS  = $2002
PPU_SCROLL  = $2005
PPU_ADDRESS = $2006
PPU_DATA    = $2007
OAM_DMA     = $4014
APU_ENABLE  = $4015
PAD_PORT    = $4016
APU_FRAME   = $4017
SPRITES     = $0200

DASH  = %11000000
UP    = %00001000
DOWN  = %00000100
LEFT  = %00000010
RIGHT = %00000001

; Things are numbered: two ships, then two mines, then the star.
SHIPS  = 2
MOVERS = 4
STAR   = 4
THINGS = 5
; Each array by thing holds every x, and then every y.
Y_AXIS = THINGS

WINNING_SCORE = 10

.segment "HEADER"
    .byte "NES", $1A, 1, 1

.zeropage
frame:       .res 1
pads:        .res SHIPS
scores:      .res SHIPS
position:    .res THINGS * 2
fraction:    .res THINGS * 2
speed:       .res THINGS * 2    ; signed, in sixteenths of a pixel a frame
dash_wait:   .res SHIPS
dazed:       .res SHIPS
bump_wait:   .res 1
celebration: .res 1             ; frames until the next round
winner:      .res 1
random:      .res 1
scratch:     .res 2
pointer:     .res 2

.code
reset:
    sei
    cld
    ldx #$40
    stx APU_FRAME
    ldx #$FF
    txs
    inx
    stx PPU_CTRL
    stx PPU_MASK
@clear:
    lda #0
    sta $00, x
    lda #$FF
    sta SPRITES, x
    inx
    bne @clear
    ldx #3                      ; the picture chip needs two whole frames to wake up
@wake:
    bit PPU_STATUS
    bpl @wake
    dex
    bne @wake
    jsr draw_arena
    lda #%00001111
    sta APU_ENABLE
    inc random
    jsr new_round
    lda #%10000000
    sta PPU_CTRL
@forever:
    lda frame
@wait:
    cmp frame
    beq @wait
    jsr read_pads
    jsr play_frame
    jsr play_bass
    jsr place_sprites
    jmp @forever

nmi:
    pha
    txa
    pha
    lda #>SPRITES
    sta OAM_DMA
    jsr draw_scores
    lda #%10000000
    sta PPU_CTRL
    lda #0
    sta PPU_SCROLL
    sta PPU_SCROLL
    lda #%00011110
    sta PPU_MASK
    inc frame
    pla
    tax
    pla
irq:
    rti

read_pads:
    ldx #1
    stx PAD_PORT
    dex
    stx PAD_PORT
    ldx #8
@bit:
    lda PAD_PORT
    lsr
    rol pads
    lda PAD_PORT + 1
    lsr
    rol pads + 1
    dex
    bne @bit
    rts

.include "rules.s"
.include "picture.s"
.include "sound.s"
.include "tiles.s"

.segment "VECTORS"
    .addr nmi, reset, irq
