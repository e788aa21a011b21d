gpudrive(1)

# NAME

gpudrive - play a key script, the same way every time

# SYNOPSIS

*gpudrive* [*--backend* uinput|x11|print] [*-d* _DURATION_] [*--layout* _NAME_]
\[*--wait* _DURATION_] [_SCRIPT_]

# DESCRIPTION

*gpudrive* gives a desktop program a fixed workload, usually as the *--driver* of
*gpubench*(1). To compare two settings under the same typing:

```
gpubench --lead-in 5s --driver 'gpudrive typing.keys' \\
    'term --low-power' 'term' | gpucompare
```

It types _SCRIPT_, or standard input, into whatever has the keyboard focus.

The whole script is checked before the first key. Each event then has a fixed
time from the start, so one that is late delays no other. A warning says if any
was 250 ms late or more.

Every key is released when *gpudrive* ends, for whatever reason. Ctrl-Z ends
*gpudrive* too, since the focus would be elsewhere on return. Ctrl-C reaches it
only while its own terminal has the focus.

# OPTIONS

*--backend* _NAME_
	Where keys go; see *BACK ENDS*. The default is *x11* if *DISPLAY* is set and
	*WAYLAND_DISPLAY* is not, and otherwise *uinput*.

*-d*, *--duration* _DURATION_
	Loop the script for this long, and stop there, even in mid-line.

*--layout* _NAME_
	The keyboard layout that the receiving program uses, such as *fr* or
	*us(dvorak)*; see *xkeyboard-config*(7). It does not change the desktop's.

*--wait* _DURATION_
	Time before the first key. The default is 3 s, with a countdown, if standard
	error is a terminal; otherwise 1 s for *uinput*, in which the desktop finds
	the new device, and none for *x11*. *gpubench*(1) does not measure it.

*-h*, *--help*, *--version*
	Show the help or the version.

# SCRIPTS

A script is UTF-8 text with one step a line. Indentation and empty lines mean
nothing. A line that starts with *#* is a comment.

*type* _TEXT_
	Types all that follows the first space, *#* and trailing spaces included,
	using Shift, AltGr and dead keys as the layout needs. It adds no Enter.

*key* _CHORD_
	Presses and releases keys joined by *+*, as in *ctrl+shift+t*.

*down* _CHORD_, *up* _CHORD_
	Holds keys, and lets them go. These take no time. The desktop may repeat a
	held key. A *down* and its *up* must be both inside a *repeat*, or both
	outside.

*sleep* _DURATION_
	Waits. Durations need units: *600ms*, *2s*.

*delay* _DURATION_
	Sets the time from one key to the next for the lines below it; at first it is
	20 ms. A key stays down for half of that, and at most 10 ms.

*phase* _NAME_
	Starts a phase in the recording, as *gpumark*(1) does. With no recorder it
	does nothing.

*repeat* _N_ ... *end*
	Plays the lines between _N_ times. Repeats may nest.

A key is named, in upper or lower case, by:

- a character that it types: *a*, *7*, *+*. *key A* is *key a*; write *shift+a*.
- *ctrl*, *shift*, *alt*, *altgr*, *super*, *enter*, *esc*, *tab*, *space*,
  *backspace*, *delete*, *insert*, *home*, *end*, *pageup*, *pagedown*, *up*,
  *down*, *left*, *right*, *f1* and so on, or any XKB key symbol;
- its position, whatever the layout, as in _linux/input-event-codes.h_:
  *KEY_W*.

# BACK ENDS

*uinput*
	A virtual keyboard in the kernel, for Wayland, X11 and the console. Events are
	at least 0.5 ms apart, so that no reader's queue overflows. It needs write
	access to _/dev/uinput_. This line in _/etc/udev/rules.d/70-gpudrive.rules_
	gives that to whoever is logged in at the machine, and so lets all their
	programs type:

	```
	KERNEL=="uinput", TAG+="uaccess", OPTIONS+="static_node=uinput"
	```

	The layout is the first of: *--layout*; *XKB_DEFAULT_LAYOUT*; that of the X
	server in *DISPLAY*, which under Wayland is the desktop's; *XKBLAYOUT* in
	_/etc/default/keyboard_ or _/etc/vconsole.conf_; *us*.

*x11*
	The XTEST extension of the server in *DISPLAY*, which needs no permission. The
	layout and the state of Caps Lock are the server's. On a Wayland desktop,
	give *--backend x11* to reach an Xvfb or other nested server.

*print*
	Sends nothing, sets no phase and does not wait. It lists the events as CSV,
	with the columns *time_s*, *event* (*down*, *up*, *phase* or *end*), *name*,
	*code* (evdev's) and *line*. The layout is found as for *uinput*, without
	asking an X server.

# EXIT STATUS

0 when the script was played, 1 for a faulty script or a keyboard that cannot be
used, 2 for wrong usage. After a signal it releases its keys and dies of that
signal.

# LIMITS

A script has at most 1 MiB, a chord 8 keys, and a phase's name 255 bytes.
Repeats nest 32 deep. Key codes go up to 247. The layout and the locks are read
once, at the start. There is no mouse.

# FILES

_PREFIX/share/gpurec/terminal.keys_
	A script for a terminal with a shell, with the phases *typing*, *flood*,
	*scroll*, *idle* and *clear*.

# EXAMPLES

A script:

```
repeat 6
  type the quick brown fox 0123456789
end
key ctrl+u
phase flood
type seq 1 4000
key enter
sleep 600ms
```

Check it, and see how long it takes:

```
gpudrive --backend print typing.keys | tail -n 1
```

# SEE ALSO

*gpubench*(1), *gpumark*(1), *gpurec*(7)
