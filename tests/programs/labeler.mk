# These use libgpurec as a user's program would: one the static library, one the shared.
$(BUILD)/tests/programs/labeler: $(BUILD)/lib/libgpurec.a
$(BUILD)/tests/programs/label_cost: | $(BUILD)/lib/libgpurec.so
$(BUILD)/tests/programs/label_cost: private LDLIBS += -L$(BUILD)/lib -lgpurec -Wl,-rpath,'$$ORIGIN/../../lib'
