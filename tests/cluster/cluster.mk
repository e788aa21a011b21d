# make test-cluster: ranks under real launchers, Open MPI and a Slurm of one node.

.PHONY: test-cluster

test-cluster:
	@$(PACKAGES) install $(TOOL_NEEDS) test cluster
	+@$(SUBMAKE) all $(BUILD)/tests/cluster/rank
	@$(TEST_ENV) tests/cluster/run $(abspath build/cluster)

$(BUILD)/tests/cluster/rank: $(BUILD)/obj/tests/cluster/rank.o $(BUILD)/lib/libgpurec.a
	@mkdir -p $(@D)
	$(LINK) $^ -pthread -o $@
