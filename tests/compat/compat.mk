# make test-previous: both promises, tried against each earlier release, built from its commit.

RELEASE_COMMITS := 8cd57b8

.PHONY: test-previous
test-previous: $(RELEASE_COMMITS:%=build/releases/%/built)
	@$(PACKAGES) install $(TOOL_NEEDS) man test
	+@$(SUBMAKE) test-programs
	@$(foreach commit,$(RELEASE_COMMITS),$(TEST_ENV) OLD_BUILD='$(abspath build/releases/$(commit)/build)' \
		bats --print-output-on-failure tests/compat/previous.bats &&) true

build/releases/%/built:
	@$(PACKAGES) install $(TOOL_NEEDS)
	@git cat-file -e $* 2>/dev/null || git fetch --quiet --unshallow
	@mkdir -p $(@D) && git archive $* | tar -x -C $(@D)
	@MAKEFLAGS= make --silent -C $(@D) -j$$(nproc) BUILD=build SANITIZE=
	@touch $@
