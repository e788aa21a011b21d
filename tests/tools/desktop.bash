# An X server of the test's own, so that no key ever reaches the user's desktop.
unset DISPLAY WAYLAND_DISPLAY XKB_DEFAULT_LAYOUT XKB_DEFAULT_VARIANT XKB_DEFAULT_OPTIONS

start_desktop() {
	Xvfb -displayfd 4 -nolisten tcp -noreset -screen 0 800x600x24 4>display >xvfb.log 2>&1 3>&- &
	DESKTOP_PID=$!
	wait_until test -s display
	DISPLAY=:$(<display)
	export DISPLAY
}

# Its clients end with it.
stop_desktop() {
	[[ -z ${DESKTOP_PID:-} ]] || { kill "$DESKTOP_PID" && wait "$DESKTOP_PID"; } || true
	DESKTOP_PID=
}
