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
INSERT INTO "feeds" VALUES('price','NVDA','terminal',1.79907490153207683556e+09,NULL,'[317.11,"2027-01-04",[],null]');
INSERT INTO "feeds" VALUES('filing','320193','terminal',1.79907490154335570342e+09,NULL,NULL);
INSERT INTO "feeds" VALUES('brief','a433f9ed43284e77876b828816bb78e9','terminal',1.79907490156745839124e+09,NULL,NULL);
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
INSERT INTO "inbox" VALUES(1,'terminal','local','operator',1.79907490151338744161e+09,'1359bbe0ad04cbee','terminal:local:caf73104ef4741fcb33f1c98ddc97ead',1,1,0,NULL,NULL);
INSERT INTO "inbox" VALUES(2,'terminal','local','operator',1.79907490151949667929e+09,'536b9b03f1c3daad','terminal:local:68e30843e3ab4b259bf6bf483c7b57d8',1,1,0,NULL,NULL);
INSERT INTO "inbox" VALUES(3,'terminal','local','operator',1.79907490153598690037e+09,'61c09eebe467e078','terminal:local:ace84ef5192540e8bf9d586a2f981fdf',1,1,0,NULL,NULL);
INSERT INTO "inbox" VALUES(4,'terminal','local','operator',1.79907490154616427416e+09,'8a25476a7d6c4803','terminal:local:42fd0d7d95c44312a7d236487e93424f',1,1,0,NULL,NULL);
INSERT INTO "inbox" VALUES(5,'terminal','local','operator',1.79907490155647492406e+09,'9e53cc936c904e39','terminal:local:75be81afc19e4a0f9f62fb0a97448150',1,1,0,NULL,NULL);
INSERT INTO "inbox" VALUES(6,'terminal','local','operator',1.799074901570579052e+09,'ff846fbd5158a960','terminal:local:99a882830b65464caf0fa0222726bd6c',1,1,0,NULL,NULL);
CREATE TABLE pauses (
	provider TEXT NOT NULL,
	until DOUBLE NOT NULL,
	PRIMARY KEY (provider)
);
CREATE TABLE permits (
	provider TEXT NOT NULL,
	taken_at DOUBLE NOT NULL
);
INSERT INTO "permits" VALUES('SEC EDGAR',1.79907490153802514078e+09);
INSERT INTO "permits" VALUES('SEC EDGAR',1.79907490154090476033e+09);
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
INSERT INTO "preferences" VALUES('terminal','local','operator',1.79907490151719498634e+09,'terminal:@operator','units','celsius');
CREATE TABLE slack_bots (
	id INTEGER NOT NULL,
	client_id TEXT NOT NULL,
	app_id TEXT NOT NULL,
	enterprise_id TEXT,
	enterprise_name TEXT,
	team_id TEXT,
	team_name TEXT,
	bot_token TEXT,
	bot_id TEXT,
	bot_user_id TEXT,
	bot_scopes TEXT,
	bot_refresh_token TEXT,
	bot_token_expires_at DATETIME,
	is_enterprise_install BOOLEAN NOT NULL,
	installed_at DATETIME NOT NULL,
	PRIMARY KEY (id)
);
CREATE TABLE slack_installations (
	id INTEGER NOT NULL,
	client_id TEXT NOT NULL,
	app_id TEXT NOT NULL,
	enterprise_id TEXT,
	enterprise_name TEXT,
	team_id TEXT,
	team_name TEXT,
	bot_token TEXT,
	bot_id TEXT,
	bot_user_id TEXT,
	bot_scopes TEXT,
	bot_refresh_token TEXT,
	bot_token_expires_at DATETIME,
	is_enterprise_install BOOLEAN NOT NULL,
	installed_at DATETIME NOT NULL,
	user_id TEXT NOT NULL,
	enterprise_url TEXT,
	token_type TEXT,
	user_token TEXT,
	user_scopes TEXT,
	user_refresh_token TEXT,
	user_token_expires_at DATETIME,
	incoming_webhook_url TEXT,
	incoming_webhook_channel TEXT,
	incoming_webhook_channel_id TEXT,
	incoming_webhook_configuration_url TEXT,
	PRIMARY KEY (id)
);
CREATE TABLE slack_oauth_states (
	id INTEGER NOT NULL,
	state TEXT NOT NULL,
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
INSERT INTO "turns" VALUES(1,'terminal','local','operator',1.7990749015335452557e+09,'536b9b03f1c3daad','terminal:local:terminal','[{"text":"Yahoo Finance · as of 2027-01-04 10:01 EST","url":"https://finance.yahoo.com/quote/NVDA"}]','{"question":"/alert NVDA above 9000","steps":[{"calls":[{"id":"54a33c9c4","name":"alerts","arguments":"{\"request\":\"NVDA above 9000\"}","result":"{\"sources\":[\"Yahoo Finance, 2027-01-04T10:01:41-05:00\"],\"notes\":[\"In the terminal it runs only while bellwether chat is open.\"],\"kind\":\"alert\",\"set\":{\"number\":1,\"description\":\"NVDA above $9,000.00\"},\"name\":\"Nvidia\",\"price_now\":317.11,\"currency\":\"USD\"}"}]}]}');
INSERT INTO "turns" VALUES(2,'terminal','local','operator',1.79907490154429769513e+09,'61c09eebe467e078','terminal:local:terminal','[{"text":"SEC EDGAR · as of 2027-01-04 15:01 UTC","url":"https://www.sec.gov/edgar/browse/?CIK=320193"}]','{"question":"/alert AAPL 8-K","steps":[{"calls":[{"id":"657723c54","name":"alerts","arguments":"{\"request\":\"AAPL 8-K\"}","result":"{\"sources\":[\"SEC EDGAR, 2027-01-04T15:01:41Z\"],\"notes\":[\"Only what is filed from now on is announced.\",\"In the terminal it runs only while bellwether chat is open.\"],\"kind\":\"alert\",\"set\":{\"number\":2,\"description\":\"AAPL new 8-K filings\"},\"name\":\"Apple Inc.\"}"}]}]}');
INSERT INTO "turns" VALUES(3,'terminal','local','operator',1.79907490155473041536e+09,'8a25476a7d6c4803','terminal:local:terminal','[{"text":"Yahoo Finance · as of 2027-01-04 10:01 EST","url":null}]','{"question":"/watchlist add AAPL, MSFT","steps":[{"calls":[{"id":"bc7677f6e","name":"watchlist","arguments":"{\"request\":\"add AAPL, MSFT\"}","result":"{\"sources\":[\"Yahoo Finance, 2027-01-04T10:01:41-05:00\"],\"notes\":[\"Added AAPL, MSFT.\"],\"listings\":[{\"symbol\":\"MSFT\",\"price\":63.12,\"currency\":\"USD\",\"change_percent\":0.06341,\"date\":\"2027-01-04\"},{\"symbol\":\"AAPL\",\"price\":246.62,\"currency\":\"USD\",\"change_percent\":-0.3394,\"date\":\"2027-01-04\"}]}"}]}]}');
INSERT INTO "turns" VALUES(4,'terminal','local','operator',1.79907490156872630114e+09,'9e53cc936c904e39','terminal:local:terminal','[]','{"question":"/brief weekdays 08:30 Europe/London","steps":[{"calls":[{"id":"074c2d359","name":"briefs","arguments":"{\"request\":\"weekdays 08:30 Europe/London\"}","result":"{\"notes\":[\"For the weather, use /bellwether set home Boston.\",\"In the terminal it runs only while bellwether chat is open.\"],\"kind\":\"brief\",\"set\":{\"number\":3,\"description\":\"Weekdays at 08:30 Europe/London\"},\"next_run\":\"2027-01-05T08:30:00Z\"}"}]}]}');
INSERT INTO "turns" VALUES(5,'terminal','local','operator',1.7990749016493339539e+09,'ff846fbd5158a960','terminal:local:terminal','[{"text":"Yahoo Finance · as of 2027-01-04 10:01 EST","url":"https://finance.yahoo.com/quote/IBM"}]','{"question":"how is $IBM doing? The code word is plum","steps":[{"calls":[{"id":"3c2f7e356","name":"get_price","arguments":"{\"symbol\":\"$IBM\"}","result":"{\"sources\":[\"Yahoo Finance, 2027-01-04T10:01:41-05:00\"],\"symbol\":\"IBM\",\"name\":\"IBM Example Corp.\",\"currency\":\"USD\",\"date\":\"2027-01-04\",\"price\":385.69,\"is_close\":false,\"market_open\":true,\"previous_close\":382.4,\"change\":3.29,\"change_percent\":0.8604,\"day_high\":389.54,\"day_low\":381.84,\"volume\":35447607,\"sma_50\":353.7398,\"sma_200\":339.0236,\"percent_from_sma_50\":9.0321,\"percent_from_sma_200\":13.7649,\"high_52_weeks\":414.51,\"low_52_weeks\":296.44}"}]},{"text":"You said: how is $IBM doing? The code word is plum","origin":"127.0.0.1/chat/completions gpt-6-luna"}]}');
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
INSERT INTO "watches" VALUES(1,'terminal','local','operator','terminal:local:terminal','price','NVDA','["above","USD","2027-01-04",317.11]','[9000.0,null,[]]','{"platform":"terminal","key":"68e30843e3ab4b259bf6bf483c7b57d8","kind":"scheduled","workspace":"local","channel":"terminal","user":"operator","text":"","lane":"68e30843e3ab4b259bf6bf483c7b57d8","direct":true}','active',0,1.7990749015316691399e+09);
INSERT INTO "watches" VALUES(2,'terminal','local','operator','terminal:local:terminal','filing','320193','{"company":"Apple Inc.","ticker":"AAPL","form":["8-K",["8-K"],null],"trades":[]}','{"horizon":"2026-10-20","accessions":{"0000320193-26-000152":"2026-10-29"}}','{"platform":"terminal","key":"ace84ef5192540e8bf9d586a2f981fdf","kind":"scheduled","workspace":"local","channel":"terminal","user":"operator","text":"","lane":"ace84ef5192540e8bf9d586a2f981fdf","direct":true}','active',0,1.79907490154321837421e+09);
INSERT INTO "watches" VALUES(3,'terminal','local','operator','terminal:local:terminal','brief','a433f9ed43284e77876b828816bb78e9','{"cron":"30 8 * * Mon,Tue,Wed,Thu,Fri","when":"Weekdays at 08:30","zone":"Europe/London","question":null}','{"next_at":1799137800.0,"since":"2027-01-04","filings":{}}','{"platform":"terminal","key":"75be81afc19e4a0f9f62fb0a97448150","kind":"scheduled","workspace":"local","channel":"terminal","user":"operator","text":"","lane":"75be81afc19e4a0f9f62fb0a97448150","direct":true}','active',0,1.79907490156731915474e+09);
CREATE TABLE watchlists (
	platform TEXT NOT NULL,
	workspace TEXT NOT NULL,
	user_id TEXT NOT NULL,
	place TEXT NOT NULL,
	symbol TEXT NOT NULL,
	created_at DOUBLE NOT NULL,
	PRIMARY KEY (place, symbol)
);
INSERT INTO "watchlists" VALUES('terminal','local','operator','terminal:local:terminal','AAPL',1.79907490155264306063e+09);
INSERT INTO "watchlists" VALUES('terminal','local','operator','terminal:local:terminal','MSFT',1.79907490155295634272e+09);
CREATE INDEX inbox_waiting ON inbox (lane, id) WHERE incoming IS NOT NULL;
CREATE INDEX inbox_user ON inbox (user_id, created_at);
CREATE INDEX posts_message ON posts (message_id);
CREATE INDEX turns_conversation ON turns (conversation, id);
CREATE INDEX turns_user ON turns (user_id);
CREATE INDEX usage_user ON usage (user_id, day);
CREATE INDEX permits_provider ON permits (provider, taken_at);
CREATE INDEX slack_bots_team ON slack_bots (team_id, client_id);
CREATE INDEX slack_installations_team ON slack_installations (team_id, client_id);
CREATE INDEX watches_subject ON watches (subject);
CREATE INDEX watches_place ON watches (place);
CREATE INDEX watches_user ON watches (user_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('inbox',6);
INSERT INTO "sqlite_sequence" VALUES('watches',3);
COMMIT;
