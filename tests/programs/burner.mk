# Its stacks are walked by frame pointers, and each of its functions must stay one.
$(BUILD)/obj/tests/programs/burner.o: EXTRA_CFLAGS := -O0 -g -fno-omit-frame-pointer
