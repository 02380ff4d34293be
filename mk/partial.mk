.PHONY: confidence
confidence: $(BUILD)/bench/tools/fit_confidence ## refit the weights in lib/fit/odds.c
	$< > $(BUILD)/odds.c && mv $(BUILD)/odds.c lib/fit/odds.c

bench-programs: $(BUILD)/bench/tools/fit_confidence
