# What is fetched or built from others' work is kept here, for every build folder.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/e3sym

# $(call cached,FOLDER,COMMAND) has the command fill "$$part", unless the folder is there already.
cached = mkdir -p $(CACHE) && part=$1.part flock $1.lock sh -ec \
    '[ -d $1 ] || { rm -rf "$$part"; $2; mv "$$part" $1; }'

# $(call digest,COMMAND) names what the command prints.
digest = $(shell { $1; } 2>/dev/null | cksum | cut -d' ' -f1)
