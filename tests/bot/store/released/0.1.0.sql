BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE approvals (
	platform TEXT NOT NULL,
	workspace TEXT NOT NULL,
	user_id TEXT NOT NULL,
	created_at DOUBLE NOT NULL,
	token TEXT NOT NULL,
	request TEXT NOT NULL,
	answered_by TEXT,
	PRIMARY KEY (token)
);
CREATE TABLE feeds (
	kind TEXT NOT NULL,
	subject TEXT NOT NULL,
	platform TEXT NOT NULL,
	due_at DOUBLE NOT NULL,
	lease TEXT,
	memo TEXT,
	PRIMARY KEY (subject, kind, platform)
);
INSERT INTO "feeds" VALUES('price','NVDA','terminal',1.79907324884914064403e+09,NULL,'[317.11,"2027-01-04",[],null]');
INSERT INTO "feeds" VALUES('filing','320193','terminal',1.79907324886166214939e+09,NULL,NULL);
INSERT INTO "feeds" VALUES('brief','aa6394f5f3eb4b68a979bd56a61b4a58','terminal',1.79907324889285039903e+09,NULL,NULL);
CREATE TABLE inbox (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	platform TEXT NOT NULL,
	workspace TEXT NOT NULL,
	user_id TEXT NOT NULL,
	created_at DOUBLE NOT NULL,
	token TEXT NOT NULL,
	lane TEXT NOT NULL,
	attempt BIGINT DEFAULT '0' NOT NULL,
	ordered BOOLEAN NOT NULL,
	refused BOOLEAN NOT NULL,
	incoming TEXT,
	answer TEXT,
	UNIQUE (token)
);
INSERT INTO "inbox" VALUES(1,'terminal','local','operator',1.79907324881834816939e+09,'9ca30b11cb5fde9e','terminal:local:3611e62a7b2f4744b02d510c753db4c3',1,1,0,NULL,NULL);
INSERT INTO "inbox" VALUES(2,'terminal','local','operator',1.79907324882441949846e+09,'b0b97cb22588498a','terminal:local:0df1d435cbcf4b5ab93236c8d4126e80',1,1,0,NULL,NULL);
INSERT INTO "inbox" VALUES(3,'terminal','local','operator',1.79907324885351657868e+09,'9b7cc64376d77c26','terminal:local:8140eb6fa06b490fbc5b061bed0bc6e5',1,1,0,NULL,NULL);
INSERT INTO "inbox" VALUES(4,'terminal','local','operator',1.79907324886475014687e+09,'579a9d79b4d052f1','terminal:local:15a02d22df5048f2b3a51c223846a72e',1,1,0,NULL,NULL);
INSERT INTO "inbox" VALUES(5,'terminal','local','operator',1.79907324887617182732e+09,'90a128db979ac1f1','terminal:local:d660b681550f48efa59e99fa4ebf17a6',1,1,0,NULL,NULL);
INSERT INTO "inbox" VALUES(6,'terminal','local','operator',1.79907324890151286127e+09,'f2c2c1b4ed6e0bbc','terminal:local:0955934d1aed460c9b89b010bbce5bf8',1,1,0,NULL,NULL);
CREATE TABLE pauses (
	provider TEXT NOT NULL,
	until DOUBLE NOT NULL,
	PRIMARY KEY (provider)
);
CREATE TABLE permits (
	provider TEXT NOT NULL,
	taken_at DOUBLE NOT NULL
);
INSERT INTO "permits" VALUES('SEC EDGAR',1.79907324885571527476e+09);
INSERT INTO "permits" VALUES('SEC EDGAR',1.79907324885901904109e+09);
CREATE TABLE posts (
	token TEXT NOT NULL,
	slot TEXT NOT NULL,
	message_id TEXT NOT NULL,
	PRIMARY KEY (token, slot),
	FOREIGN KEY(token) REFERENCES inbox (token) ON DELETE CASCADE
);
CREATE TABLE preferences (
	platform TEXT NOT NULL,
	workspace TEXT NOT NULL,
	user_id TEXT NOT NULL,
	created_at DOUBLE NOT NULL,
	scope TEXT NOT NULL,
	name TEXT NOT NULL,
	value TEXT NOT NULL,
	PRIMARY KEY (scope, name)
);
INSERT INTO "preferences" VALUES('terminal','local','operator',1.79907324882218289377e+09,'terminal:@operator','units','celsius');
CREATE TABLE slack_bots (
	id INTEGER NOT NULL,
	client_id VARCHAR(32) NOT NULL,
	app_id VARCHAR(32) NOT NULL,
	enterprise_id VARCHAR(32),
	enterprise_name VARCHAR(200),
	team_id VARCHAR(32),
	team_name VARCHAR(200),
	bot_token VARCHAR(200),
	bot_id VARCHAR(32),
	bot_user_id VARCHAR(32),
	bot_scopes VARCHAR(1000),
	bot_refresh_token VARCHAR(200),
	bot_token_expires_at DATETIME,
	is_enterprise_install BOOLEAN NOT NULL,
	installed_at DATETIME NOT NULL,
	PRIMARY KEY (id)
);
CREATE TABLE slack_installations (
	id INTEGER NOT NULL,
	client_id VARCHAR(32) NOT NULL,
	app_id VARCHAR(32) NOT NULL,
	enterprise_id VARCHAR(32),
	enterprise_name VARCHAR(200),
	enterprise_url VARCHAR(200),
	team_id VARCHAR(32),
	team_name VARCHAR(200),
	bot_token VARCHAR(200),
	bot_id VARCHAR(32),
	bot_user_id VARCHAR(32),
	bot_scopes VARCHAR(1000),
	bot_refresh_token VARCHAR(200),
	bot_token_expires_at DATETIME,
	user_id VARCHAR(32) NOT NULL,
	user_token VARCHAR(200),
	user_scopes VARCHAR(1000),
	user_refresh_token VARCHAR(200),
	user_token_expires_at DATETIME,
	incoming_webhook_url VARCHAR(200),
	incoming_webhook_channel VARCHAR(200),
	incoming_webhook_channel_id VARCHAR(200),
	incoming_webhook_configuration_url VARCHAR(200),
	is_enterprise_install BOOLEAN NOT NULL,
	token_type VARCHAR(32),
	installed_at DATETIME NOT NULL,
	PRIMARY KEY (id)
);
CREATE TABLE slack_oauth_states (
	id INTEGER NOT NULL,
	state VARCHAR(200) NOT NULL,
	expire_at DATETIME NOT NULL,
	PRIMARY KEY (id)
);
CREATE TABLE turns (
	id INTEGER NOT NULL,
	platform TEXT NOT NULL,
	workspace TEXT NOT NULL,
	user_id TEXT NOT NULL,
	created_at DOUBLE NOT NULL,
	token TEXT NOT NULL,
	conversation TEXT NOT NULL,
	sources TEXT NOT NULL,
	exchange TEXT,
	PRIMARY KEY (id),
	UNIQUE (token)
);
INSERT INTO "turns" VALUES(1,'terminal','local','operator',1.79907324885083913807e+09,'b0b97cb22588498a','terminal:local:terminal','[{"text":"Yahoo Finance · as of 2027-01-04 09:34 EST","url":"https://finance.yahoo.com/quote/NVDA"}]','{"question":"/alert NVDA above 9000","steps":[{"calls":[{"id":"3d7400f01","name":"alerts","arguments":"{\"request\":\"NVDA above 9000\"}","result":"{\"sources\":[\"Yahoo Finance, 2027-01-04T09:34:08-05:00\"],\"notes\":[\"In the terminal it runs only while bellwether chat is open.\"],\"kind\":\"alert\",\"set\":{\"number\":1,\"description\":\"NVDA above $9,000.00\"},\"name\":\"Nvidia\",\"price_now\":317.11,\"currency\":\"USD\"}"}]}]}');
INSERT INTO "turns" VALUES(2,'terminal','local','operator',1.79907324886267662045e+09,'9b7cc64376d77c26','terminal:local:terminal','[{"text":"SEC EDGAR · as of 2027-01-04 14:34 UTC","url":"https://www.sec.gov/edgar/browse/?CIK=320193"}]','{"question":"/alert AAPL 8-K","steps":[{"calls":[{"id":"551c5c216","name":"alerts","arguments":"{\"request\":\"AAPL 8-K\"}","result":"{\"sources\":[\"SEC EDGAR, 2027-01-04T14:34:08Z\"],\"notes\":[\"Only what is filed from now on is announced.\",\"In the terminal it runs only while bellwether chat is open.\"],\"kind\":\"alert\",\"set\":{\"number\":2,\"description\":\"AAPL new 8-K filings\"},\"name\":\"Apple Inc.\"}"}]}]}');
INSERT INTO "turns" VALUES(3,'terminal','local','operator',1.79907324887426853178e+09,'579a9d79b4d052f1','terminal:local:terminal','[{"text":"Yahoo Finance · as of 2027-01-04 09:34 EST","url":null}]','{"question":"/watchlist add AAPL, MSFT","steps":[{"calls":[{"id":"953b68f54","name":"watchlist","arguments":"{\"request\":\"add AAPL, MSFT\"}","result":"{\"sources\":[\"Yahoo Finance, 2027-01-04T09:34:08-05:00\"],\"notes\":[\"Added AAPL, MSFT.\"],\"listings\":[{\"symbol\":\"MSFT\",\"price\":63.12,\"currency\":\"USD\",\"change_percent\":0.06341,\"date\":\"2027-01-04\"},{\"symbol\":\"AAPL\",\"price\":246.62,\"currency\":\"USD\",\"change_percent\":-0.3394,\"date\":\"2027-01-04\"}]}"}]}]}');
INSERT INTO "turns" VALUES(4,'terminal','local','operator',1.79907324889951777458e+09,'90a128db979ac1f1','terminal:local:terminal','[]','{"question":"/brief weekdays 08:30 Europe/London","steps":[{"calls":[{"id":"fd1b17a8e","name":"briefs","arguments":"{\"request\":\"weekdays 08:30 Europe/London\"}","result":"{\"notes\":[\"For the weather, use /bellwether set home Boston.\",\"In the terminal it runs only while bellwether chat is open.\"],\"kind\":\"brief\",\"set\":{\"number\":3,\"description\":\"Weekdays at 08:30 Europe/London\"},\"next_run\":\"2027-01-05T08:30:00Z\"}"}]}]}');
INSERT INTO "turns" VALUES(5,'terminal','local','operator',1.79907324893217277525e+09,'f2c2c1b4ed6e0bbc','terminal:local:terminal','[{"text":"Yahoo Finance · as of 2027-01-04 09:34 EST","url":"https://finance.yahoo.com/quote/IBM"}]','{"question":"how is $IBM doing? The code word is plum","steps":[{"calls":[{"id":"0325337d8","name":"get_price","arguments":"{\"symbol\":\"$IBM\"}","result":"{\"sources\":[\"Yahoo Finance, 2027-01-04T09:34:08-05:00\"],\"symbol\":\"IBM\",\"name\":\"IBM Example Corp.\",\"currency\":\"USD\",\"date\":\"2027-01-04\",\"price\":385.69,\"is_close\":false,\"market_open\":true,\"previous_close\":382.4,\"change\":3.29,\"change_percent\":0.8604,\"day_high\":389.54,\"day_low\":381.84,\"volume\":35447607,\"sma_50\":353.7398,\"sma_200\":339.0236,\"percent_from_sma_50\":9.0321,\"percent_from_sma_200\":13.7649,\"high_52_weeks\":414.51,\"low_52_weeks\":296.44}"}]},{"text":"You said: how is $IBM doing? The code word is plum","origin":"127.0.0.1/chat/completions gpt-6-luna"}]}');
CREATE TABLE usage (
	day TEXT NOT NULL,
	platform TEXT NOT NULL,
	workspace TEXT NOT NULL,
	channel TEXT NOT NULL,
	user_id TEXT NOT NULL,
	model TEXT NOT NULL,
	input BIGINT DEFAULT '0' NOT NULL,
	cached BIGINT DEFAULT '0' NOT NULL,
	output BIGINT DEFAULT '0' NOT NULL,
	schemas BIGINT DEFAULT '0' NOT NULL,
	PRIMARY KEY (day, platform, workspace, channel, user_id, model)
);
INSERT INTO "usage" VALUES('2027-01-04','terminal','local','terminal','operator','gpt-6-luna',2457,0,11,1576);
CREATE TABLE watches (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	platform TEXT NOT NULL,
	workspace TEXT NOT NULL,
	user_id TEXT NOT NULL,
	place TEXT NOT NULL,
	kind TEXT NOT NULL,
	subject TEXT NOT NULL,
	rule TEXT NOT NULL,
	state TEXT NOT NULL,
	origin TEXT NOT NULL,
	status TEXT NOT NULL,
	version BIGINT NOT NULL,
	created_at DOUBLE NOT NULL
);
INSERT INTO "watches" VALUES(1,'terminal','local','operator','terminal:local:terminal','price','NVDA','["above","USD","2027-01-04",317.11]','[9000.0,null,[]]','{"platform":"terminal","key":"0df1d435cbcf4b5ab93236c8d4126e80","kind":"scheduled","workspace":"local","channel":"terminal","user":"operator","text":"","lane":"0df1d435cbcf4b5ab93236c8d4126e80","direct":true}','active',0,1.79907324884866380697e+09);
INSERT INTO "watches" VALUES(2,'terminal','local','operator','terminal:local:terminal','filing','320193','{"company":"Apple Inc.","ticker":"AAPL","form":["8-K",["8-K"],null],"trades":[]}','{"horizon":"2026-10-20","accessions":{"0000320193-26-000152":"2026-10-29"}}','{"platform":"terminal","key":"8140eb6fa06b490fbc5b061bed0bc6e5","kind":"scheduled","workspace":"local","channel":"terminal","user":"operator","text":"","lane":"8140eb6fa06b490fbc5b061bed0bc6e5","direct":true}','active',0,1.79907324886152887337e+09);
INSERT INTO "watches" VALUES(3,'terminal','local','operator','terminal:local:terminal','brief','aa6394f5f3eb4b68a979bd56a61b4a58','{"cron":"30 8 * * Mon,Tue,Wed,Thu,Fri","when":"Weekdays at 08:30","zone":"Europe/London","question":null}','{"next_at":1799137800.0,"since":"2027-01-04","filings":{}}','{"platform":"terminal","key":"d660b681550f48efa59e99fa4ebf17a6","kind":"scheduled","workspace":"local","channel":"terminal","user":"operator","text":"","lane":"d660b681550f48efa59e99fa4ebf17a6","direct":true}','active',0,1.79907324889269280431e+09);
CREATE TABLE watchlists (
	platform TEXT NOT NULL,
	workspace TEXT NOT NULL,
	user_id TEXT NOT NULL,
	place TEXT NOT NULL,
	symbol TEXT NOT NULL,
	created_at DOUBLE NOT NULL,
	PRIMARY KEY (place, symbol)
);
INSERT INTO "watchlists" VALUES('terminal','local','operator','terminal:local:terminal','AAPL',1.79907324887213087086e+09);
INSERT INTO "watchlists" VALUES('terminal','local','operator','terminal:local:terminal','MSFT',1.79907324887244558331e+09);
CREATE INDEX inbox_waiting ON inbox (lane, id) WHERE incoming IS NOT NULL;
CREATE INDEX inbox_user ON inbox (user_id, created_at);
CREATE INDEX posts_message ON posts (message_id);
CREATE INDEX turns_conversation ON turns (conversation, id);
CREATE INDEX turns_user ON turns (user_id);
CREATE INDEX usage_user ON usage (user_id, day);
CREATE INDEX permits_provider ON permits (provider, taken_at);
CREATE INDEX slack_bots_idx ON slack_bots (client_id, enterprise_id, team_id, installed_at);
CREATE INDEX slack_installations_idx ON slack_installations (client_id, enterprise_id, team_id, user_id, installed_at);
CREATE INDEX watches_subject ON watches (subject);
CREATE INDEX watches_place ON watches (place);
CREATE INDEX watches_user ON watches (user_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('inbox',6);
INSERT INTO "sqlite_sequence" VALUES('watches',3);
COMMIT;
