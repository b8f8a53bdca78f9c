# Linting of the scripts and style sheets in src/report/. Building does not need Node.js.

.PHONY: lint-web format-web

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund

lint-web: node_modules/.package-lock.json ## Lint and type-check the JavaScript and CSS
	npx biome ci --error-on-warnings src/report
	npx tsc

format-web: node_modules/.package-lock.json ## Format the JavaScript and CSS
	npx biome check --write src/report
