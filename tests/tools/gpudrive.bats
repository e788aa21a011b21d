#!/usr/bin/env bats
load common
load desktop

teardown() {
	stop_desktop
}

# events LAYOUT SCRIPT [OPTION]...: as CODE:1 for down and CODE:0 for up.
events() {
	printf '%b\n' "$2" | gpudrive --backend print --layout "$1" "${@:3}" |
		awk -F, '$2 == "down" || $2 == "up" { printf "%s%s:%d", n++ ? " " : "", $4, $2 == "down" }'
}

# Starts an xterm that copies what it is sent to ./typed, until Ctrl-D.
start_xterm() {
	rm -f window typed finished
	# shellcheck disable=SC2016
	LC_ALL=C.UTF-8 xterm -u8 -e sh -c 'echo $WINDOWID >window; cat >typed; : >finished' 2>xterm.log 3>&- &
	wait_until test -s window
	wait_until xdotool windowfocus --sync "$(<window)"
}

keys_down() {
	same "$(xinput query-state 'Virtual core XTEST keyboard' | grep -c 'key.*=down')" "$1"
}

@test "steps become the codes of linux/input-event-codes.h, by the layout" {
	while IFS='|' read -r layout script expected; do
		same "$(events "$layout" "$script")" "$expected"
	done <<'END'
us|type aB 1|30:1 30:0 42:1 48:1 48:0 42:0 57:1 57:0 2:1 2:0
fr|type a1@|16:1 16:0 42:1 2:1 2:0 42:0 100:1 11:1 11:0 100:0
fr|type ê|26:1 26:0 18:1 18:0
us(dvorak)|type o|31:1 31:0
us|  type  #\t\r|57:1 57:0 42:1 4:1 4:0 42:0 15:1 15:0
us|type (<*|42:1 10:1 10:0 42:0 42:1 51:1 51:0 42:0 42:1 9:1 9:0 42:0
us|\xef\xbb\xbfkey Ctrl+U\r\n# key a\r\n\r\nkey pageup |29:1 22:1 22:0 29:0 104:1 104:0
us|\xc2\xa0key\xc2\xa0a\xc2\xa0\ntype\xc2\xa0s|30:1 30:0 31:1 31:0
us|key ctrl++|29:1 42:1 13:1 13:0 42:0 29:0
us|key enter\nkey Page_Down\nkey f5\nkey up|28:1 28:0 109:1 109:0 63:1 63:0 103:1 103:0
fr|key w\nkey KEY_W\nkey minus|44:1 44:0 17:1 17:0 7:1 7:0
ru|key ctrl+c|29:1 46:1 46:0 29:0
us|down shift\ntype A\nup shift\ndown w|42:1 30:1 30:0 42:0 17:1 17:0
us|repeat 2\nkey a\nrepeat 2\nkey s\nend\nend\nrepeat 0\nkey d\nend|30:1 30:0 31:1 31:0 31:1 31:0 30:1 30:0 31:1 31:0 31:1 31:0
END
	same "$(echo 'key a' | XKB_DEFAULT_LAYOUT=fr gpudrive --backend print | cells code event=down)" 16
}

@test "repeats that only sleep are not walked one by one" {
	printf '%s\n' 'repeat 1000000' 'repeat 1000000' 'sleep 1ns' end end 'key a' >script
	same "$(timeout 20 gpudrive --backend print --layout us <script | awk -F, '$2 == "down" { print $1 + 0 }')" 1000
}

@test "times follow from the script alone, and -d loops it and lets go at the end" {
	printf 'key a\nphase =a, b\ndelay 4ms\nkey b\ndown w\nsleep 1s\nup w\n' >script
	same "$(gpudrive --backend print --layout us -d 1.5s script)" "time_s,event,name,code,line
0,down,KEY_A,30,1
0.01,up,KEY_A,30,1
0.02,phase,\"'=a, b\",,2
0.02,down,KEY_B,48,4
0.022,up,KEY_B,48,4
0.024,down,KEY_W,17,5
1.024,up,KEY_W,17,7
1.024,down,KEY_A,30,1
1.034,up,KEY_A,30,1
1.044,phase,\"'=a, b\",,2
1.044,down,KEY_B,48,4
1.046,up,KEY_B,48,4
1.048,down,KEY_W,17,5
1.5,up,KEY_W,17,
1.5,end,,,"
	# 6 x 30 + 1 + 10 + 1 + 5 + 1 keys at 20 ms, 24 at 80 ms, and 2.9 s of sleep.
	near "$(gpudrive --backend print --layout us "$ROOT/replay/drive/terminal.keys" | cells time_s event=end)" 8.78
}

@test "every fault in a script is named by its line, and nothing is played" {
	while IFS='|' read -r script message; do
		printf 'key a\n%b\n' "$script" >bad.keys
		run -1 --separate-stderr gpudrive --backend print --layout us bad.keys
		same "$output" ""
		# shellcheck disable=SC2154
		contains "$stderr" "bad.keys:$message"
	done <<'END'
tpye a|2: 'tpye' is not one of
key nosuch\nsleep 5|3: sleep
key ctrl+nosuch|2: there is no key 'nosuch'
key ctrl+|2: a key's name is missing
key a+b+c+d+e+f+g+h+i|2: a chord has at most 8 keys
key a # why|2: expected a line like 'key ctrl+u'; a comment needs
type|2: expected a line like 'type hello'
type é|2: the layout English (US) cannot type 'é' (U+00E9)
type \xe9|2: the text is not UTF-8
type a\xc2\xa0b|2: the layout English (US) cannot type
type \x1b|2: the text holds the control character 0x1b
t\0y\0|2: this is not UTF-8 text
repeat 2\nkey a|2: 'repeat' has no 'end'
repeat -1\nend|2: repeat: '-1' is not a whole number
end|2: 'end' has no 'repeat'
up a|2: the key for 'a' is not down
down a\ntype a|3: the key for 'a' is down already
repeat 2\ndown a\nend|4: each 'down' and its 'up'
repeat 1000000000\nsleep 1h\nend|4: the script would last over ten years
END
	run -1 gpudrive --backend print -d 1s <<<'phase a'
	contains "$output" "takes no time"
	run -1 gpudrive --backend print /dev/zero
	contains "$output" "at most 1 MiB"
	run -1 gpudrive --backend print /dev/null
	contains "$output" "no steps"
	run -2 gpudrive --backend print --layout nosuch <<<'key a'
	contains "$output" "no keyboard layout 'nosuch'"
}

@test "a keyboard that cannot be had is an error with its cure" {
	run -1 gpudrive --backend x11 <<<'sleep 1ms'
	contains "$output" "DISPLAY is not set"
	[[ ! -w /dev/uinput ]] || skip "/dev/uinput is writable"
	run -1 gpudrive <<<'sleep 1ms'
	contains "$output" 'KERNEL=="uinput", TAG+="uaccess"'
}

@test "xterm receives exactly the text, with the us and fr layouts and under Caps Lock" {
	start_desktop
	ascii=$(awk 'BEGIN { for (c = 32; c < 127; c++) printf "%c", c }')
	while IFS='|' read -r layout before text; do
		setxkbmap "$layout"
		start_xterm
		gpudrive --backend x11 <<<"$before"
		printf 'delay 2ms\ntype wrong\nkey ctrl+u\ntype %s\nkey enter\nkey ctrl+d\n' "$text" | gpudrive --backend x11
		wait_until test -e finished
		same "$(<typed)" "$text"
	done <<END
us|sleep 1ms|$ascii
fr|sleep 1ms|$ascii éèçàù € être naïf Â
us|key capslock|Mixed Case 1!
END
}

@test "no signal leaves a key down in the X server, not even SIGKILL" {
	start_desktop
	printf 'down ctrl+shift+a\nsleep 1m\n' >hold.keys
	for signal in TERM HUP USR1 TSTP KILL; do
		gpudrive --backend x11 hold.keys 3>&- &
		wait_until keys_down 3
		kill -"$signal" $!
		status=0
		wait $! || status=$?
		[[ $signal == TSTP ]] && same $status 1 || same $status $((128 + $(kill -l "$signal")))
		[[ $signal == KILL ]] && wait_until keys_down 0
		keys_down 0
	done

	gpudrive --backend x11 -d 1m <<<$'down a\nsleep 50ms\nup a' 2>errors 3>&- &
	driver=$!
	wait_until keys_down 1
	stop_desktop
	status=0
	wait $driver || status=$?
	same $status 1
	contains "$(<errors)" "lost the X display"
}

@test "a terminal gets a countdown that says where the keys will go" {
	start_desktop
	echo 'key a' >a.keys
	run -0 script -qec 'gpudrive --backend x11 --wait 100ms a.keys' /dev/null
	contains "$output" "whatever has the focus (x11, layout English (US))"
	contains "$output" "starting in 1 s"
}
