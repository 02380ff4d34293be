# The shared libraries' interface, against the baseline in abi/. The baseline is for x86-64.
.PHONY: abi abi-baseline
CI_PACKAGES += abigail-tools

ABI_FILES := $(BUILD)/abi/libe3sym.abi $(BUILD)/abi/libe3sym-io.abi

$(BUILD)/abi/%.abi: $(BUILD)/%.so.$(VERSION)
	@mkdir -p $(@D)
	abidw --headers-dir include --drop-private-types --drop-undefined-syms \
	    --exported-interfaces-only --no-corpus-path --no-comp-dir-path --no-show-locs \
	    --no-elf-needed --type-id-style hash --out-file $@ $<

# A new function passes. Any other change fails until the baseline is written again.
abi: $(ABI_FILES) ## compare the interface with the baseline
	@set -e; for file in $(^F); do abidiff --no-added-syms abi/$$file $(BUILD)/abi/$$file; done

abi-baseline: $(ABI_FILES) ## accept the interface as it is now
	cp $^ abi/
