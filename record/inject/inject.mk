# libgpurec-inject.so, which CUDA and NVTX load into a recorded program. It needs only libc.

INJECT_OBJECTS := $(patsubst %.c,$(BUILD)/obj/pic/%.o,$(call sources_in,record/inject common/label) common/perf/group.c)

library: $(BUILD)/lib/libgpurec-inject.so

# It is never unloaded, since CUPTI, NVTX and its own thread keep running its code.
$(BUILD)/lib/libgpurec-inject.so: $(INJECT_OBJECTS) record/inject/exports.map
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(@F),--version-script=record/inject/exports.map,-z,now,-z,nodelete \
		$(INJECT_OBJECTS) -ldl -pthread -o $@

-include $(INJECT_OBJECTS:.o=.d)
