# make test-guest: tests that need hardware counters or /dev/uinput, in an aarch64 guest under QEMU.
#
# A test file is tests/guest/NAME.sh (see init); ONLY=WORD picks files. Each tests/guest/*.c is a program
# for them, linked with libgpurec.a. What else they need goes in the first four lists.

GUEST_TOOLS := gpudump gpusummary gpurec gpudrive
# Debian's arm64 packages: those with the tools' libraries, and any with data.
GUEST_PACKAGES := zlib1g-dev libdeflate-dev libiberty-dev libcsv-dev libevdev-dev libxkbcommon-x11-dev libxtst-dev libxi-dev libx11-xcb-dev xkb-data
# Folders of those packages that the guest gets, and kernel modules that it loads.
GUEST_DATA := usr/share/X11/xkb
GUEST_MODULES := evdev uinput

GUEST := $(abspath build/guest)
GUEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/guest/*.c))
GUEST_LIBRARIES := $(GUEST)/sysroot/usr/lib/aarch64-linux-gnu:$(GUEST)/sysroot/lib/aarch64-linux-gnu

.PHONY: test-guest guest-programs

test-guest:
	@$(PACKAGES) install guest $(gpudrive_NEEDS)
	@tests/guest/fetch $(GUEST) $(GUEST_PACKAGES)
	+@$(SUBMAKE) guest-programs BUILD=build/guest/arm64 SANITIZE= CC=aarch64-linux-gnu-gcc \
		AR=aarch64-linux-gnu-ar OBJCOPY=aarch64-linux-gnu-objcopy \
		CPPFLAGS='-idirafter $(GUEST)/sysroot/usr/include' \
		LDFLAGS='-L$(subst :, -L,$(GUEST_LIBRARIES)) -Wl,-rpath-link,$(GUEST_LIBRARIES)'
	@TOOLS='$(GUEST_TOOLS)' DATA='$(GUEST_DATA)' MODULES='$(GUEST_MODULES)' tests/guest/boot $(GUEST) $(ONLY)

guest-programs: $(GUEST_TOOLS:%=$(BUILD)/bin/%) $(GUEST_PROGRAMS)

$(GUEST_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/lib/libgpurec.a
	@mkdir -p $(@D)
	$(LINK) $^ -pthread -o $@
