; How things move, and what happens when they touch.

THRUST     = 2
TOP_SPEED  = 30
DASH_SPEED = 72
DASH_WAIT  = 50
DAZED_TIME = 70
REACH      = 13

.rodata
start_position: .byte 48, 192, 88, 152, 120,    120, 120, 56, 184, 120
start_speed:    .byte 0, 0, 15, <-11, 0,        0, 0, <-10, 14, 0
least:          .byte 16, 16, 16, 16, 16,       47, 47, 47, 47, 47
most:           .byte 224, 224, 224, 224, 224,  199, 199, 199, 199, 199

.code
new_round:
    ldx #THINGS * 2 - 1
@thing:
    lda start_position, x
    sta position, x
    lda start_speed, x
    sta speed, x
    dex
    bpl @thing
    lda #0
    sta scores
    sta scores + 1
    sta dazed
    sta dazed + 1
    rts

play_frame:
    jsr next_random
    lda celebration
    beq @playing
    jsr play_fanfare
    dec celebration
    beq new_round
    rts
@playing:
    ldx #MOVERS - 1
@mover:
    cpx #SHIPS
    bcs @move
    jsr steer
    jsr collect
    jsr hit_mines
@move:
    jsr move_along
    txa
    pha
    clc
    adc #Y_AXIS
    tax
    jsr move_along
    pla
    tax
    dex
    bpl @mover
    jmp bump

; X: a ship.
steer:
    lda pads, x
    ldy dazed, x
    beq @alert
    dec dazed, x
    cpy #DAZED_TIME / 2
    bcc @alert
    lda #0
@alert:
    sta scratch                 ; the buttons that count
    lda #0
    sta scratch + 1             ; whether this frame starts a dash
    lda dash_wait, x
    beq @may_dash
    dec dash_wait, x
    bpl @push
@may_dash:
    lda scratch
    and #DASH
    beq @push
    lda scratch
    and #UP | DOWN | LEFT | RIGHT
    beq @push
    sta scratch + 1
    lda #DASH_WAIT
    sta dash_wait, x
    ldy #DASH_SOUND
    jsr play_sound
@push:
    lda speed, x
    jsr push_along
    sta speed, x
    lda speed + Y_AXIS, x
    jsr push_along
    sta speed + Y_AXIS, x
    rts

; A: a speed, which is returned changed by the lowest two buttons in `scratch`. Those are shifted out.
push_along:
    lsr scratch
    bcs @forward
    lsr scratch
    bcs @back
@slow_down:
    tay
    beq @done
    bmi @up_to_zero
    dey
    dey
@up_to_zero:
    iny
    tya
@done:
    rts
@forward:
    lsr scratch
    ldy scratch + 1
    bne @dash_forward
    tay
    bmi @faster
    cmp #TOP_SPEED
    bcs @slow_down
@faster:
    clc
    adc #THRUST
    rts
@dash_forward:
    lda #DASH_SPEED
    rts
@back:
    ldy scratch + 1
    bne @dash_back
    tay
    bpl @faster_back
    cmp #<-TOP_SPEED + 1
    bcc @slow_down
@faster_back:
    sec
    sbc #THRUST
    rts
@dash_back:
    lda #<-DASH_SPEED
    rts

; X: a thing's axis. It bounces off the walls.
move_along:
    lda speed, x
    lsr
    lsr
    lsr
    lsr
    eor #$08                    ; extends the sign
    sec
    sbc #$08
    sta scratch
    lda speed, x
    asl
    asl
    asl
    asl
    clc
    adc fraction, x
    sta fraction, x
    lda position, x
    adc scratch
    cmp least, x
    bcc @bounce
    cmp most, x
    bcs @bounce
    sta position, x
    rts
@bounce:
    lda #0
    sec
    sbc speed, x
    sta speed, x
    rts

; X and Y: two things. Carry is clear if they touch.
touch:
    lda position, x
    sec
    sbc position, y
    clc
    adc #REACH
    cmp #REACH * 2 + 1
    bcs @apart
    lda position + Y_AXIS, x
    sec
    sbc position + Y_AXIS, y
    clc
    adc #REACH
    cmp #REACH * 2 + 1
@apart:
    rts

; X: a ship.
collect:
    ldy #STAR
    jsr touch
    bcs @done
    inc scores, x
    ldy #STAR_SOUND
    jsr play_sound
    lda scores, x
    cmp #WINNING_SCORE
    bcc @elsewhere
    stx winner
    lda #180
    sta celebration
@elsewhere:
    jsr next_random
    cmp #192
    bcs @elsewhere
    adc #24
    sta position + STAR
    jsr next_random
    jsr next_random
    jsr next_random
    lsr
    clc
    adc #60
    sta position + Y_AXIS + STAR
    ldy #STAR
    jsr touch
    bcc @elsewhere
@done:
    rts

; X: a ship.
hit_mines:
    lda dazed, x
    bne @done
    ldy #SHIPS
    jsr touch
    bcc @hit
    iny
    jsr touch
    bcs @done
@hit:
    lda #DAZED_TIME
    sta dazed, x
    lda scores, x
    beq @nothing_to_lose
    dec scores, x
@nothing_to_lose:
    ldy #MINE_SOUND
    jmp play_sound
@done:
    rts

; Ships that touch trade speeds, so a dash sends the other flying.
bump:
    lda bump_wait
    beq @ready
    dec bump_wait
    rts
@ready:
    ldx #0
    ldy #1
    jsr touch
    bcs @done
    lda #20
    sta bump_wait
    ldx #Y_AXIS
    jsr @trade
    ldx #0
    jsr @trade
    ldy #BUMP_SOUND
    jmp play_sound
@trade:
    lda speed, x
    ldy speed + 1, x
    sta speed + 1, x
    sty speed, x
@done:
    rts

next_random:
    lda random
    asl
    bcc @store
    eor #$1D
@store:
    sta random
    rts
