# gpudrive's virtual keyboard, read back from evdev. The codes are those of linux/input-event-codes.h.
# shellcheck shell=dash

codes() {
	cut -d ' ' -f 1 events | xargs
}

test_keys_read_back_as_scripted() {
	key_reader >events &
	printf 'type aB 1\nkey ctrl+u\nsleep 600ms\nkey pageup\nkey volumeup\n' | gpudrive
	wait
	report "$(codes)"
	same "$(codes)" '30:1 30:0 42:1 48:1 48:0 42:0 57:1 57:0 2:1 2:0 29:1 22:1 22:0 29:0 104:1 104:0 115:1 115:0'
	# Five keys at 20 ms, and the sleep.
	between "$(awk '$1 == "104:1" { print $2 }' events)" 690 720
}

test_the_systems_layout_is_followed() {
	mkdir -p /etc/default && printf 'XKBMODEL="pc105"\nXKBLAYOUT="fr"\n' >/etc/default/keyboard
	key_reader >events &
	echo 'type a@' | gpudrive
	rm /etc/default/keyboard
	wait
	same "$(codes)" '16:1 16:0 100:1 11:1 11:0 100:0'
}

test_a_burst_overflows_no_reader() {
	key_reader >events &
	printf 'delay 0ms\nrepeat 200\nkey a\nend\n' | gpudrive
	wait
	same "$(grep -c '^30:' events) $(grep -c dropped events)" '400 0'
}

test_sigterm_in_mid_chord_leaves_no_key_down() {
	key_reader >events &
	printf 'down ctrl+shift+t\nsleep 1h\n' >chord.keys
	gpudrive chord.keys &
	until grep -q '^20:1' events; do sleep 0.1; done
	kill -TERM $!
	wait $! || same $? 143
	wait
	report "$(codes)"
	same "$(codes)" '29:1 42:1 20:1 20:0 42:0 29:0'
}

test_no_access_gives_the_udev_rule() {
	message=$(echo 'key a' | su nobody -c gpudrive 2>&1) && false
	contains "$message" '/dev/uinput: Permission denied'
	contains "$message" 'KERNEL=="uinput", TAG+="uaccess"'
}
