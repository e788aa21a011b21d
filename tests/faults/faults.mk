test-programs: $(BUILD)/tests/wall_step.so

# With no sanitizer, since the shell loads it too.
$(BUILD)/tests/wall_step.so: tests/faults/wall_step.c
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) -O2 -shared -fPIC $< -o $@
