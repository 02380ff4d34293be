.PHONY: partial-odds
partial-odds: $(BUILD)/bench/tools/fit_partial_odds ## fit and print the weights in lib/fit/partial/odds.c
	$<

bench-programs: $(BUILD)/bench/tools/fit_partial_odds
