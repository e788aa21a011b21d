gpurec-log(5)

# NAME

gpurec-log - the format of gpurec's logs (.gpr), version 1

# DESCRIPTION

A log is a sequence of frames, and is written and read without a seek. The
frames of a run are consecutive, so *cat a.gpr b.gpr* is a valid log. A run has
_definitions_, which have no time, and _data_. Times are nanoseconds since the
run's start, from 0 to 2^61.

Every later release reads this version. It grows only by new record types, new
values of the enumerations marked _open_, new flag bits, and new fields at the
end of a record or list item. So a reader ignores bits that it does not know,
and bytes after the fields that it knows.

# ENCODINGS

_uint_
	Unsigned LEB128: seven bits a byte, lowest first, with the high bit set
	on all but the last. At most 64 bits.

_int_
	A _uint_ that holds 2n for n >= 0, and -2n-1 for n < 0.

_bytes_
	A _uint_ size, then that many bytes.

_text_
	_bytes_ whose last is a NUL, which is not part of the text. Text is
	meant to be UTF-8, but need not be.

_number_
	An exact decimal: a _uint_ head, then a _uint_ of digits. The head's
	lowest bit is set for a negative number. The head shifted right by one
	is the exponent, coded as an _int_ is, from -400 to 400. The value is
	digits x 10^exponent.

# FRAMES

A frame is a 28-byte header and a payload. The header's integers are
little-endian, and both checksums are zlib's CRC-32.

[[ *Offset*
:[ *Size*
:[ *Field*
|  0
:  4
:  0x89, then "GPR"
|  4
:  1
:  version: 1
|  5
:  1
:  type: 1 definitions, 2 data
|  6
:  1
:  flags: 1 deflated, 2 first of its run, 4 last of its run
|  7
:  1
:  0
|  8
:  4
:  the run's id: random, and the same in all its frames
|  12
:  4
:  sequence: how many data frames of the run came before
|  16
:  4
:  size of the payload as stored
|  20
:  4
:  checksum of the payload as stored
|  24
:  4
:  checksum of the 24 bytes above

A deflated payload is one raw deflate stream (RFC 1951). A payload is at most
16 MiB, stored and inflated. A reader refuses another version, and skips a frame
of another type.

A payload is a few leading fields, then records to its end. A record is a _uint_
type and _bytes_ of body. A reader skips an even type that it does not know, and
refuses the log at an odd one.

# DEFINITIONS

A run's definitions are numbered from 0 in the order written, whatever their
type. The payload leads with a _uint_: the number of its first record. They are
repeated, under the same numbers, so a reader takes a record only if it is the
next one that it lacks.

*1, run*
	_int_ wall clock (ns since 1970) and _int_ monotonic clock (ns) at time
	zero; 0 if unknown. It is definition 0, and no other is of this type.

*2, attribute*
	_uint_ kind, _text_ key, _text_ value, _number_. The kind is 0 for a tag,
	1 for provenance, and 2 for a result, whose text is its unit and whose
	number is its value. The kinds are open: skip others. An attribute
	replaces an earlier one of the same kind and key.

*3, stream*
	_text_ name, _text_ alias (the name as typed or imported), _text_ unit,
	_text_ caveat, _uint_ kind, _uint_ form, _uint_ flags, _number_ scale,
	_number_ wrap, _uint_ period (ns between readings) and _uint_ update (ns
	between the sensor's new values); the last three are 0 if they do not
	apply. Streams are numbered from 0.

	A reading times the scale is in the unit. The kinds are 0 level,
	1 window mean, 2 counter, 3 amount and 4 state; *gpurec*(7) says what
	they mean. The wrap is a counter's modulus, before scaling.

	The form is 0, or for a counter: 1 if each reading has a second number,
	the clock of which the first is a share; 2 if it has a second and a
	third, the ns for which a perf event was enabled and running.

	The flags are 1, a counter that may dip; 2, an amount that belongs to
	its stamp and not to the time before; 4, a stream about the recorded
	processes and not the machine; 8, window means or amounts that each
	cover all the time since the one before, however long, and the first
	since the start of the run.

*4, mapping*
	_text_ path, _text_ build id (hex, or _algorithm_:_hex_ of the content),
	_uint_ start, _uint_ size, _uint_ file offset and _uint_ flags (1, the
	main program). Mappings are numbered from 1.

*5, state*
	_uint_ stream, _text_ name. Each stream's states are numbered from 0,
	and its readings are those numbers.

*6, phases*
	Empty. The run has phase labels, or will have.

# DATA

The payload leads with a _uint_ count of the definitions that it may rely on,
and a _uint_ count of the labels in the run's earlier frames.

Records 32 to 38 begin with a _uint_, their first time, and a _uint_, their last
time less the first. Each is in time order within itself, but not with the
others. A reader merges them by time, and keeps the order of the log for equal
times: by record, then by row or item, then by member.

*33, block*
	Readings of streams that share their stamps. After the times: _uint_
	members (1 to 256), _uint_ rows (1 to 8,192), and _bytes_ of a column of
	steps that holds each row's time less the first. Then for each member:
	_uint_ stream, _uint_ width (its form plus 1), _bytes_ of marks, and as
	many references as the width.

	A reference is a _uint_ n. If n is 0, _bytes_ of a column follow.
	Otherwise the column is a copy of the n-th that was stored in full among
	this block's references, counting from 1.

	The marks are pairs of _uint_ mark and _uint_ count, for that many rows;
	rows past the last pair have mark 0. Bit 0x10 says that the source
	estimated the value, and 0x20 that readings just before it were lost.
	The low four bits are 0, or why the value is missing: 1 unknown, 2 the
	read failed, 3 unsupported, 4 denied, 5 not counted, 6 asleep, 7 lost.
	These are open: take others as 1. A missing value has no place in the
	member's columns.

*32, labels*; *34, notes*; *36, clocks*; *38, samples*
	Lists. After the times: _uint_ items (at least 1), _uint_ strings, and
	that many _text_. Then for each item a _uint_, its time less that of
	the one before (0 for the first), and _bytes_ of the item. Below, a
	_string_ is a _uint_: 0 for the empty text, else the list's n-th.

	A label is _uint_ kind, _string_ name, _string_ track. The kinds are
	0 phase, 1 begin, 2 end, and 3 labels were lost here. They are open:
	skip others.

	A note is _uint_ kind, _uint_ count, _string_ text. The kinds are
	0 warning, 1 missed ticks, 2 lost samples, and 3 readings dropped
	because the log's reader stalled. They are open: take others as 0.

	Clocks are _int_ wall and _int_ monotonic, as in the run record, at the
	item's time.

	A sample is _number_ weight, _string_ event, _uint_ process, _uint_
	thread, a _uint_ count of tags, each a _string_ key and a _string_ value,
	and a _uint_ count of stack frames, innermost first. A stack frame is
	_uint_ flags, _uint_ mapping (0 for none) and _uint_ address; with flag 1
	also _string_ function, _string_ file and _uint_ line. Flag 2 says that
	it is inlined into the next. The address is in the process if its
	mapping has a size, and otherwise in the ELF file.

*40, latest phase*
	_uint_ time, _text_ name: a repeat of the latest phase label so far, for
	a reader that lost it. Others ignore it.

*42, watermark*
	_uint_ time. No later record holds anything earlier. A reader gives
	nothing later than the watermark until the run has ended.

*44, end*
	_uint_ duration of the run. It is in the run's last frame.

# COLUMNS

A column begins with a _uint_ method. With 1, each value follows as a _number_.

With 0 it is a column of steps: an _int_ exponent, for all its values, and an
_int_, the digits of the first. If the column ends there, the others are the
same. Otherwise a _uint_ divisor and an _int_ usual step follow, then _int_
deviations. Each further value's digits are those of the one before, plus
(usual step + deviation) x divisor, in two's complement modulo 2^64. A deviation
of 0 is followed by a _uint_ count of further zeros. Once the column's bytes are
used up, all deviations are 0.

# DAMAGE

A log is damaged if any byte is outside an intact frame, if a run does not begin
with a first frame and end with a last, or if its sequence numbers skip. Empty
input is not a log. A log cut exactly between two runs cannot be told from a
whole one.

The tools step to the next intact frame, name the file and offset, go on, and
exit with status 3. A frame begins a new run if it is flagged as first, has
another id, or has a lower sequence number than is due.

- Data that relies on lost definitions waits for their repeat. The writer
  repeats them before a run's last frame, and after every 32 KiB or 16 times
  their own size, whichever is more.
- After a lost data frame, nothing is bridged up to each stream's next reading.
- If the count of labels shows that some were lost, open ranges end and the
  phase is *(unknown)* until the log names one again.

# LIMITS

A run has at most 65,536 streams, 4,096 states in a stream, and 64 MiB of
definitions. A name or other text is at most 1 MiB. A sample has at most 8,192
stack frames and 256 tags.

Data that waits for a watermark goes to a temporary file under *TMPDIR* once it
passes 4 MiB. Records that overlap in time stay in memory, up to 1 GiB.

# SEE ALSO

*gpurec*(7), *gpudump*(1), *gpureplay*(1)
