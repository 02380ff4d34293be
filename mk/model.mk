# The weights that ship. models/default.inc is the same numbers as C, which lib/net/model.c includes.
.PHONY: model

model: $(BUILD)/e3sym ## train the built-in weights again, into models/
	$< train --out $(BUILD)/default.model
	od -An -v -j12 -N9216 -w24 -tf4 --endian=little $(BUILD)/default.model \
	    | sed -E 's/ +([^ ]+)/ \1,/g; s/^ //' > $(BUILD)/default.inc
	cp $(BUILD)/default.model $(BUILD)/default.inc models/
