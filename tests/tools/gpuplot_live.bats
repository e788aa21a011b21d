#!/usr/bin/env bats
# gpuplot on a pipe, in a real terminal emulator.
load common

export LC_ALL=C.UTF-8

setup() {
	command -v tmux >/dev/null || skip "no tmux"
	cd "$BATS_TEST_TMPDIR" || return
	terminal new-session -d -x 80 -y 24 'PS1="$ " exec bash --norc'
}

teardown() {
	terminal kill-server
}

terminal() {
	tmux -u -S "$BATS_TEST_TMPDIR/socket" -f /dev/null "$@"
}

shows() {
	terminal capture-pane -p | grep -qE "$1"
}

shows_once() {
	[[ $(terminal capture-pane -p | grep -cE "$1") == 1 ]]
}

scrolls_whole() {
	[[ $(terminal display -p '#{scroll_region_upper} #{scroll_region_lower}') == "0 $(($1 - 1))" ]]
}

@test "a live chart shows the phase, survives a resize, and keeps what the program prints" {
	mkfifo go stop
	echo 'gpumark warmup; seq -f "line %g" 40; read -r _ <go; gpumark train; echo last line; read -r _ <stop' >job
	terminal send-keys 'gpurec -e mem.used -- sh job | gpuplot; echo "status $?"' Enter
	wait_until shows '^now: warmup'
	terminal resize-window -x 60 -y 30
	echo >go
	wait_until shows '^now: train'
	wait_until shows '^last line'
	wait_until shows_once mem.used.mean
	echo >stop
	wait_until shows '^status 0'
	scrolls_whole 30
	run ! shows '^now:'
	shows 'phase .*train'
	same "$(terminal capture-pane -p -S - | grep '^line')" "$(seq -f 'line %g' 40)"
}

@test "a signal leaves the terminal as it was, and a live chart keeps to its last minutes" {
	mkfifo log
	# An hour at 10 W and then 200 s at 70 W, in a run that has not ended.
	awk 'BEGIN { print "run\nstream p level unit=W"; for (t = 0; t <= 3800; t++) print t, "p", t < 3600 ? 10 : 70; print "flush 3800" }' >script
	terminal send-keys "sh -c 'echo \$\$ >pid; exec gpuplot <log'" Enter
	exec {writer}>log
	makelog <script >&$writer
	wait_until shows 'p mean 70, max 70'
	run ! scrolls_whole 24
	kill "$(<pid)"
	wait_until scrolls_whole 24
	run ! shows 'p mean'
}
