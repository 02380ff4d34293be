# Packages, on Debian or Ubuntu. Only the setup tasks install anything outside $(BUILD).
.PHONY: setup setup-ci setup-tools

PACKAGES += gcc g++ libc6-dev pkg-config check locales
CI_PACKAGES += python3 python3-venv

# $(call install_packages,NAMES) asks for root only if one of them is missing.
install_packages = mk/install_packages.sh $(sort $1)

setup: ## install what the build and `make test` need
	@$(call install_packages,$(PACKAGES))

setup-ci: ## install what every other task needs
	@$(call install_packages,$(PACKAGES) $(CI_PACKAGES))

# The Python tools, at pinned versions, in an environment of their own.
TOOLS := $(BUILD)/tools/bin
setup-tools: $(TOOLS)/installed
$(TOOLS)/installed: mk/tools.txt
	python3 -m venv $(BUILD)/tools
	$(TOOLS)/pip install --quiet --disable-pip-version-check -r $<
	touch $@
