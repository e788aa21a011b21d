.PHONY: test-release test-bundle coverage

test-release:
	@$(PACKAGES) install $(TOOL_NEEDS) man deb test
	@tests/release/run

test-bundle: wheel
	@$(PACKAGES) install test bare-root
	@tests/release/bare-root $(ARCH) $(CROSS) build/$(notdir $(BUNDLE)).tar.gz build/gpurec-$(VERSION)-*_$(ARCH).whl

# Tests that drop privilege or are killed count for nothing.
coverage:
	@rm -f $$(find build/coverage -name '*.gcda' 2>/dev/null)
	+@GCOV_ERROR_FILE=/dev/null $(MAKE) --no-print-directory test BUILD=build/coverage CC=gcc CFLAGS='-O1 -g --coverage'
	@python3 tests/release/coverage.py build/coverage

# Tests link the static library as a user would, without gcov's.
$(LIBRARY_OBJECTS): override CFLAGS := $(filter-out --coverage,$(CFLAGS))
