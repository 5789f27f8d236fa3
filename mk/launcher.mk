# The client acts as `typelink cc` under this name, for builds that take one word as a launcher.
all: $(BUILD)/typelink-cc

$(BUILD)/typelink-cc: | $(BUILD)/typelink
	@ln -sf typelink $@
