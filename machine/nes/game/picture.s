; The arena, the scores and the sprites.

NAMETABLE = $2000
SCORE_ROW = NAMETABLE + 3 * 32

.macro point_at address
    lda #>(address)
    sta PPU_ADDRESS
    lda #<(address)
    sta PPU_ADDRESS
.endmacro

.rodata
palettes:
    .byte $0F, $30, $02, $12,  $0F, $21, $02, $12,  $0F, $26, $02, $12,  $0F, $30, $02, $12
    .byte $0F, $21, $11, $30,  $0F, $26, $16, $30,  $0F, $10, $00, $15,  $0F, $28, $27, $30
score_line:
    .byte "  P1     STAR SCRAMBLE   P2     "
score_colours:
    .byte $55, $55, $00, $00, $00, $00, $AA, $AA
score_columns: .byte 5, 28
thing_tiles:    .byte SHIP_TILE, SHIP_TILE, MINE_TILE, MINE_TILE, STAR_TILE
thing_palettes: .byte 0, 1, 2, 2, 3
; A thing is one tile, mirrored into four corners.
corner_x:     .byte 0, 8, 0, 8
corner_y:     .byte 0, 0, 8, 8
corner_flips: .byte $00, $40, $80, $C0

.code
draw_arena:
    point_at $3F00
    ldx #0
@colour:
    lda palettes, x
    sta PPU_DATA
    inx
    cpx #32
    bne @colour
    point_at NAMETABLE
    ldy #0
@row:
    ldx #0
@column:
    jsr arena_tile
    sta PPU_DATA
    inx
    cpx #32
    bne @column
    iny
    cpy #32                     ; the last two rows are the attributes
    bne @row
    rts

; X and Y: a column and a row.
arena_tile:
    cpy #3
    beq @scores
    cpy #30
    beq @attributes
    cpx #1
    bcc @blank
    cpx #31
    bcs @blank
    cpy #5
    bcc @blank
    beq @wall
    cpy #27
    beq @wall
    bcs @blank
    cpx #1
    beq @wall
    cpx #30
    beq @wall
    sty scratch
    txa
    eor scratch
    and #3
    bne @blank
    tya
    and #1
    bne @blank
    lda #DUST_TILE
    rts
@wall:
    lda #WALL_TILE
    rts
@scores:
    lda score_line, x
    rts
@attributes:
    cpx #8
    bcs @blank
    lda score_colours, x
    rts
@blank:
    lda #0
    rts

draw_scores:
    ldx #SHIPS - 1
@ship:
    lda #>SCORE_ROW
    sta PPU_ADDRESS
    lda score_columns, x
    ora #<SCORE_ROW
    sta PPU_ADDRESS
    lda scores, x
    cmp #WINNING_SCORE
    bcs @won
    ora #'0'
    sta PPU_DATA
    lda #' '
    sta PPU_DATA
    bne @last
@won:
    lda #'W'
    sta PPU_DATA
    lda #'I'
    sta PPU_DATA
    lda #'N'
@last:
    sta PPU_DATA
    dex
    bpl @ship
    rts

place_sprites:
    ldx #THINGS - 1
@thing:
    stx scratch
    jsr is_hidden
    sta scratch + 1
    ldy #3
@corner:
    lda scratch
    asl
    asl
    sty pointer
    ora pointer
    asl
    asl
    pha
    lda position + Y_AXIS, x
    clc
    adc corner_y, y
    ora scratch + 1
    sta pointer
    lda position, x
    clc
    adc corner_x, y
    sta pointer + 1
    pla
    tax
    lda pointer
    sta SPRITES, x
    lda pointer + 1
    sta SPRITES + 3, x
    lda corner_flips, y
    sty pointer
    ldy scratch
    ora thing_palettes, y
    sta SPRITES + 2, x
    lda thing_tiles, y
    sta SPRITES + 1, x
    ldx scratch
    ldy pointer
    dey
    bpl @corner
    dex
    bpl @thing
    rts

; X: a thing. A is $FF while it blinks out: a dazed ship does, and so does the winner.
is_hidden:
    cpx #SHIPS
    bcs @shown
    lda dazed, x
    cpx winner
    bne @blink
    ora celebration
@blink:
    and #4
    beq @shown
    lda #$FF
    rts
@shown:
    lda #0
    rts
