# The weights that ship. models/default.inc is the same numbers as C, which lib/propose/e3sym/model.c includes.
.PHONY: model

model: $(BUILD)/e3sym ## train the built-in weights again, into models/
	$< train --out $(BUILD)/default.model
	od -An -v -j12 -N9216 -w24 -tf4 --endian=little $(BUILD)/default.model \
	    | sed -E 's/ +([^ ]+)/ \1,/g; s/^ //' > $(BUILD)/default.inc
	cp $(BUILD)/default.model $(BUILD)/default.inc models/

$(BUILD)/obj/tests/test_training_verbs.o: E3_CPPFLAGS += -DCOMMAND='"$(BUILD)/e3sym"'
$(BUILD)/tidy/tests/test_training_verbs.c.ok: E3_CPPFLAGS += -DCOMMAND='"e3sym"'
$(BUILD)/tests/test_training_verbs: | $(BUILD)/e3sym
