.PHONY: partial-odds
partial-odds: $(BUILD)/bench/tools/fit_partial_odds ## fit and print the weights in lib/partial/odds.c
	$<

bench-programs: $(BUILD)/bench/tools/fit_partial_odds
