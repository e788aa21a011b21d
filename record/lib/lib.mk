# libgpurec, shared and static, with its header and the Python module. It needs only libc.

OBJCOPY ?= objcopy
LIBRARY_SONAME := libgpurec.so.1
LIBRARY_SOURCES := $(call sources_in,record/lib common/label common/perf) common/base/error.c
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/obj/pic/%.o)
PYTHON_FILES := $(patsubst record/lib/python/%,%,$(wildcard $(addprefix record/lib/python/gpurec/,*.py py.typed)))

.PHONY: library
all: library
library: $(addprefix $(BUILD)/,lib/libgpurec.so lib/libgpurec.a include/gpurec.h $(PYTHON_FILES:%=python/%))

# Without link-time optimization, whose objects objcopy cannot change.
$(BUILD)/obj/pic/%.o: %.c | $(BUILD)/needs/base
	@mkdir -p $(@D)
	$(COMPILE) -fPIC -fno-semantic-interposition -fno-lto -ffunction-sections -MMD -MP -c $< -o $@

# Bound at load, so that no look-up is counted in a phase; and never unloaded, as it holds descriptors.
$(BUILD)/lib/$(LIBRARY_SONAME): $(LIBRARY_OBJECTS) record/lib/exports.map
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(@F),--version-script=record/lib/exports.map,-z,now,-z,nodelete \
		$(LIBRARY_OBJECTS) -o $@

$(BUILD)/lib/libgpurec.so: $(BUILD)/lib/$(LIBRARY_SONAME)
	ln -sf $(<F) $@

# One object in which only gpurec_* is global, so that our other names cannot clash with a program's.
# The compiler's own helpers (__*) are shared between objects, and must stay global.
$(BUILD)/lib/libgpurec.a: $(LIBRARY_OBJECTS)
	@mkdir -p $(@D) && rm -f $@
	$(CC) -r -nostdlib $^ -o $(BUILD)/obj/pic/gpurec.o
	$(OBJCOPY) --wildcard --keep-global-symbol='gpurec_*' --keep-global-symbol='__*' \
		$(BUILD)/obj/pic/gpurec.o
	$(AR) qcs $@ $(BUILD)/obj/pic/gpurec.o

$(BUILD)/include/gpurec.h: record/lib/gpurec.h
	install -D -m 644 $< $@

$(BUILD)/python/%: record/lib/python/%
	install -D -m 644 $< $@

-include $(LIBRARY_OBJECTS:.o=.d)
include record/inject/inject.mk
