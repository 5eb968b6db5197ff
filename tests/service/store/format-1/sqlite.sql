-- A store of format 1, as SQLite dumps it. The patients are made up. Never edit this: later releases must open it.
BEGIN TRANSACTION;
CREATE TABLE actions (
	id TEXT NOT NULL, 
	expires DOUBLE NOT NULL, 
	result TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "actions" VALUES('8325f98e5f431fe289487c8d3a390c86e1c8788869537df29210615864692041',5772452860.0,'{"saved": true}');
CREATE TABLE answers (
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	time DOUBLE NOT NULL, 
	encounter_id TEXT, 
	client TEXT NOT NULL, 
	fhir_server TEXT NOT NULL, 
	patient_id TEXT NOT NULL, 
	response TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "answers" VALUES('5b3102d877ece20ccb7d9df658468d48f11ae0f4442ba73ded63586313c4449e','a57594b32d234921d5d05cd0bdc842b1df43652a09ce6285c6446e8e54c59c23',1772452860.0,'af-blocked-visit','https://ehr.example','https://ehr.example/fhir','af-blocked','{"resourceType":"QuestionnaireResponse","status":"completed"}');
CREATE TABLE assessments (
	call_id TEXT NOT NULL, 
	pathway TEXT NOT NULL, 
	discharge BOOLEAN NOT NULL, 
	band TEXT NOT NULL, 
	models TEXT NOT NULL, 
	findings TEXT NOT NULL, 
	PRIMARY KEY (call_id, pathway), 
	FOREIGN KEY(call_id) REFERENCES calls (id) ON DELETE CASCADE
);
INSERT INTO "assessments" VALUES('489297ce-e290-4f9f-b68a-a40c6871225a','af-discharge',1,'low','{"afford":{"version":"1","provenance":"reconstructed"}}','{"pathway":"af-discharge","band":"low","scores":{"afford":{"risk":{"low":0.07203671655752131,"high":0.0980267918915169},"hospitalization_or_worse":{"low":0.04453953241837841,"high":0.06126387956573234},"stroke_or_death":{"low":0.01576897536381498,"high":0.021938188408325926}}},"inputs":{"age_years":{"value":42,"source":"Patient/af-low-risk"},"systolic_bp":{"value":148.0,"source":"Observation/af-low-risk-pressure-1","time":"2026-03-02T08:45:00Z"},"respiratory_rate":{"value":18.0,"source":"Observation/af-low-risk-breathing-1","time":"2026-03-02T08:45:00Z"},"spo2_percent":{"value":98.0,"source":"Observation/af-low-risk-spo2-1","time":"2026-03-02T08:45:00Z"},"temperature_c":{"value":36.7,"source":"Observation/af-low-risk-temperature-1","time":"2026-03-02T08:45:00Z"},"supplemental_oxygen":{"value":false},"sotalol":{"value":false},"heart_failure":{"value":false},"prior_pci":{"value":false},"prior_cardioversion":{"value":false},"prior_ablation":{"value":false},"af_frequency":{"value":"sometimes","source":"Condition/af-low-risk-paroxysmal-af","time":"2026-03-02T09:00:00Z"},"heart_rate_2h":{"value":84.0,"source":"Observation/af-low-risk-pulse-2","time":"2026-03-02T10:40:00Z"},"hemoglobin_g_dl":{"value":14.4,"source":"Observation/af-low-risk-hemoglobin","time":"2026-03-02T09:10:00Z"},"creatinine_mg_dl":{"value":0.9,"source":"Observation/af-low-risk-creatinine","time":"2026-03-02T09:10:00Z"},"bnp_pg_ml":{"value":74.0,"source":"Observation/af-low-risk-bnp","time":"2026-03-02T09:10:00Z"}},"unknown":["chest_radiograph"],"gates":{"troponin":[],"rhythm":[],"other-diagnosis":[],"abnormal-result":[],"incomplete-chart":[],"heart-rate":[],"blood-pressure":[],"oxygen":[],"breathing":[],"temperature":[],"active-treatment":[],"other-pathway":[],"stale-vitals":[],"work-pending":[],"recent-procedure":[],"qt-drug":[],"anticoagulation":[],"confirmation":[]},"questions":["chest_radiograph"]}');
INSERT INTO "assessments" VALUES('7c83472a-eab2-428f-90ea-2a3f69c85730','af-discharge',0,'low','{"afford":{"version":"1","provenance":"reconstructed"}}','{"pathway":"af-discharge","band":"low","scores":{"afford":{"risk":{"low":0.06525515077088341,"high":0.08903325956852973},"hospitalization_or_worse":{"low":0.040234327227676996,"high":0.05543588785785589},"stroke_or_death":{"low":0.014203400718357332,"high":0.019772426725716385}}},"inputs":{"age_years":{"value":33,"source":"Patient/af-blocked"},"systolic_bp":{"value":152.0,"source":"Observation/af-blocked-pressure-1","time":"2026-03-02T09:15:00Z"},"respiratory_rate":{"value":16.0,"source":"Observation/af-blocked-breathing-1","time":"2026-03-02T09:15:00Z"},"spo2_percent":{"value":98.0,"source":"Observation/af-blocked-spo2-1","time":"2026-03-02T09:15:00Z"},"temperature_c":{"value":36.7,"source":"Observation/af-blocked-temperature-1","time":"2026-03-02T09:15:00Z"},"supplemental_oxygen":{"value":false},"sotalol":{"value":false},"heart_failure":{"value":false},"prior_pci":{"value":false},"prior_cardioversion":{"value":false},"prior_ablation":{"value":false},"af_frequency":{"value":"sometimes","source":"Condition/af-blocked-paroxysmal-af","time":"2026-03-02T09:25:00Z"},"heart_rate_2h":{"value":116.0,"source":"Observation/af-blocked-pulse-2","time":"2026-03-02T11:10:00Z"},"hemoglobin_g_dl":{"value":14.2,"source":"Observation/af-blocked-hemoglobin","time":"2026-03-02T09:40:00Z"},"creatinine_mg_dl":{"value":0.8,"source":"Observation/af-blocked-creatinine","time":"2026-03-02T09:40:00Z"},"bnp_pg_ml":{"value":58.0,"source":"Observation/af-blocked-bnp","time":"2026-03-02T09:40:00Z"}},"unknown":["chest_radiograph"],"blockers":["heart-rate"],"gates":{"troponin":[],"rhythm":[],"other-diagnosis":[],"abnormal-result":[],"incomplete-chart":[],"heart-rate":[{"text":"heart rate 112/min (100 or more)","source":"Observation/af-blocked-pulse-3"}],"blood-pressure":[],"oxygen":[],"breathing":[],"temperature":[],"active-treatment":[],"other-pathway":[],"stale-vitals":[],"work-pending":[],"recent-procedure":[],"qt-drug":[],"anticoagulation":[],"confirmation":[]},"questions":["chest_radiograph"]}');
CREATE TABLE calls (
	id TEXT NOT NULL, 
	time DOUBLE NOT NULL, 
	client TEXT NOT NULL, 
	fhir_server TEXT NOT NULL, 
	service TEXT NOT NULL, 
	hook_instance TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	mode TEXT NOT NULL, 
	patient_id TEXT NOT NULL, 
	encounter_id TEXT, 
	as_of DOUBLE NOT NULL, 
	visit TEXT NOT NULL, 
	release TEXT NOT NULL, 
	remarks TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "calls" VALUES('489297ce-e290-4f9f-b68a-a40c6871225a',1772452801.0,'https://ehr.example','https://ehr.example/fhir','cardiac-risk','','Practitioner/made-up','live','af-low-risk','af-low-risk-visit',1772452800.0,'c6c40e02a46958df4af710532a848ead7dbbf257653032594c262a7bec81e971','0.1.0','{"codes":["loinc|8462-4"],"units":[],"unchecked":[],"undecided":[],"silent":{"cardiac-arrest":"no cardiac arrest is charted in the last 72 hours of this visit","chest-pain":"no chest pain is charted in this visit","af-anticoagulation":"CHA₂DS₂-VASc is under 2 (3 in women)","cardiac-surgery":"no bypass, valve or thoracic aortic surgery is planned","icd-counseling":"this is an acute visit"}}');
INSERT INTO "calls" VALUES('7c83472a-eab2-428f-90ea-2a3f69c85730',1772452802.0,'https://ehr.example','https://ehr.example/fhir','cardiac-risk','','Practitioner/made-up','shadow','af-blocked','af-blocked-visit',1772452800.0,'ffe2b7e4ab68a4bd9ee6aa98c9a2b3f22db29bb5822b55142d75e26e9dd56123','0.1.0','{"codes":["loinc|8462-4"],"units":[],"unchecked":[],"undecided":[],"silent":{"cardiac-arrest":"no cardiac arrest is charted in the last 72 hours of this visit","chest-pain":"no chest pain is charted in this visit","af-anticoagulation":"CHA₂DS₂-VASc is under 2 (3 in women)","cardiac-surgery":"no bypass, valve or thoracic aortic surgery is planned","icd-counseling":"this is an acute visit"}}');
INSERT INTO "calls" VALUES('aab56c45-7104-4234-9bc0-ea5a16c8ff48',1772452803.0,'https://ehr.example','https://ehr.example/fhir','cardiac-risk','','Practitioner/made-up','live','no-card','no-card-visit',1772452800.0,'c5dbfa6119763ad581931db6e95009e2c8afe1d659a5c9c2f6fabc4cc8ccf8b0','0.1.0','{"codes":["icd10|S93.401A","loinc|8462-4"],"units":[],"unchecked":[],"undecided":[],"silent":{"cardiac-arrest":"no cardiac arrest is charted in the last 72 hours of this visit","chest-pain":"no chest pain is charted in this visit","af-discharge":"the AF is from before, and this visit is for something else","af-anticoagulation":"an anticoagulant or an appendage closure is charted","cardiac-surgery":"no bypass, valve or thoracic aortic surgery is planned","icd-counseling":"this is an acute visit"}}');
CREATE TABLE cards (
	uuid TEXT NOT NULL, 
	call_id TEXT NOT NULL, 
	pathway TEXT, 
	has_suggestion BOOLEAN NOT NULL, 
	body TEXT NOT NULL, 
	PRIMARY KEY (uuid), 
	FOREIGN KEY(call_id) REFERENCES calls (id) ON DELETE CASCADE
);
INSERT INTO "cards" VALUES('00000000-0000-4000-8000-000000000001','489297ce-e290-4f9f-b68a-a40c6871225a','af-discharge',1,'{"uuid":"00000000-0000-4000-8000-000000000001","summary":"AF: 7–9% risk of a 30-day adverse event. Low: consider discharge","indicator":"info","detail":"**Before you accept:** confirm that the ECG shows no ischemia, pre-excitation, block or long QT; that no other illness needs admission; and that follow-up is arranged.\n\n**Unknown:** chest radiograph.\n\n**30-day risk:** 7–9% for any adverse event, from a return visit up to death; 2% for stroke or death.\n\n**Inputs**\n\n- Charted: age 42 years; AF frequency: sometimes\n- 3 h ago: systolic pressure 148 mm Hg; respiratory rate 18/min; oxygen saturation 98%; temperature 36.7 °C; hemoglobin 14.4 g/dL; creatinine 0.9 mg/dL; BNP 74 pg/mL\n- 1.5 h ago: heart rate at 2 hours 84/min\n- Not recorded: supplemental oxygen; home sotalol; heart failure; prior PCI; prior cardioversion; prior ablation\n\n_AFFORD. Reconstructed: the odds ratios are published, the intercept and spline knots are ours._","source":{"label":"cardiac-cds","topic":{"system":"urn:cardiac-cds:topic","code":"afDischargeLow"}},"suggestions":[{"label":"Draft a discharge order","uuid":"91a98313-0730-4d45-a0c4-cbc8f26e63cf","actions":[{"type":"create","description":"Discharge home. Accepting confirms that the ECG shows no ischemia, pre-excitation, block or long QT; that no other illness needs admission; and that follow-up is arranged.","resource":{"resourceType":"ServiceRequest","status":"draft","intent":"proposal","code":{"coding":[{"system":"http://snomed.info/sct","code":"58000006"}],"text":"Discharge home"},"subject":{"reference":"Patient/af-low-risk"},"encounter":{"reference":"Encounter/af-low-risk-visit"}}}]}],"selectionBehavior":"any","overrideReasons":[{"system":"urn:cardiac-cds:override-reason","code":"other-illness","display":"Another illness needs admission"},{"system":"urn:cardiac-cds:override-reason","code":"no-follow-up","display":"No safe follow-up or home support"},{"system":"urn:cardiac-cds:override-reason","code":"clinical-judgment","display":"My clinical judgment differs"},{"system":"urn:cardiac-cds:override-reason","code":"chart-wrong","display":"The chart is wrong or out of date"},{"system":"urn:cardiac-cds:override-reason","code":"not-applicable","display":"Does not apply to this patient"},{"system":"urn:cardiac-cds:override-reason","code":"already-addressed","display":"Already addressed"},{"system":"urn:cardiac-cds:override-reason","code":"patient-preference","display":"The patient prefers otherwise"}],"extension":{"cardiac-cds":{"pathway":"af-discharge","band":"low","scores":{"afford":{"risk":{"low":0.07203671655752131,"high":0.0980267918915169},"hospitalization_or_worse":{"low":0.04453953241837841,"high":0.06126387956573234},"stroke_or_death":{"low":0.01576897536381498,"high":0.021938188408325926}}},"inputs":{"age_years":{"value":42,"source":"Patient/af-low-risk"},"systolic_bp":{"value":148.0,"source":"Observation/af-low-risk-pressure-1","time":"2026-03-02T08:45:00Z"},"respiratory_rate":{"value":18.0,"source":"Observation/af-low-risk-breathing-1","time":"2026-03-02T08:45:00Z"},"spo2_percent":{"value":98.0,"source":"Observation/af-low-risk-spo2-1","time":"2026-03-02T08:45:00Z"},"temperature_c":{"value":36.7,"source":"Observation/af-low-risk-temperature-1","time":"2026-03-02T08:45:00Z"},"supplemental_oxygen":{"value":false},"sotalol":{"value":false},"heart_failure":{"value":false},"prior_pci":{"value":false},"prior_cardioversion":{"value":false},"prior_ablation":{"value":false},"af_frequency":{"value":"sometimes","source":"Condition/af-low-risk-paroxysmal-af","time":"2026-03-02T09:00:00Z"},"heart_rate_2h":{"value":84.0,"source":"Observation/af-low-risk-pulse-2","time":"2026-03-02T10:40:00Z"},"hemoglobin_g_dl":{"value":14.4,"source":"Observation/af-low-risk-hemoglobin","time":"2026-03-02T09:10:00Z"},"creatinine_mg_dl":{"value":0.9,"source":"Observation/af-low-risk-creatinine","time":"2026-03-02T09:10:00Z"},"bnp_pg_ml":{"value":74.0,"source":"Observation/af-low-risk-bnp","time":"2026-03-02T09:10:00Z"}},"unknown":["chest_radiograph"]}}}');
INSERT INTO "cards" VALUES('00000000-0000-4000-8000-000000000002','7c83472a-eab2-428f-90ea-2a3f69c85730','af-discharge',0,'{"uuid":"00000000-0000-4000-8000-000000000002","summary":"AF: not ready for discharge: heart rate 112/min (100 or more). 30-day risk 7–9%","indicator":"info","detail":"**Against discharge**\n\n- Heart rate 112/min (100 or more)\n\n**Unknown:** chest radiograph.\n\n**30-day risk:** 7–9% for any adverse event, from a return visit up to death; 1–2% for stroke or death.\n\n**Inputs**\n\n- Charted: age 33 years; AF frequency: sometimes\n- 3 h ago: systolic pressure 152 mm Hg; respiratory rate 16/min; oxygen saturation 98%; temperature 36.7 °C\n- 2.5 h ago: hemoglobin 14.2 g/dL; creatinine 0.8 mg/dL; BNP 58 pg/mL\n- 50 min ago: heart rate at 2 hours 116/min\n- Not recorded: supplemental oxygen; home sotalol; heart failure; prior PCI; prior cardioversion; prior ablation\n\n_AFFORD. Reconstructed: the odds ratios are published, the intercept and spline knots are ours._","source":{"label":"cardiac-cds","topic":{"system":"urn:cardiac-cds:topic","code":"afDischargeLowBlocked"}},"overrideReasons":[{"system":"urn:cardiac-cds:override-reason","code":"clinical-judgment","display":"My clinical judgment differs"},{"system":"urn:cardiac-cds:override-reason","code":"chart-wrong","display":"The chart is wrong or out of date"},{"system":"urn:cardiac-cds:override-reason","code":"not-applicable","display":"Does not apply to this patient"},{"system":"urn:cardiac-cds:override-reason","code":"already-addressed","display":"Already addressed"},{"system":"urn:cardiac-cds:override-reason","code":"patient-preference","display":"The patient prefers otherwise"}],"extension":{"cardiac-cds":{"pathway":"af-discharge","band":"low","scores":{"afford":{"risk":{"low":0.06525515077088341,"high":0.08903325956852973},"hospitalization_or_worse":{"low":0.040234327227676996,"high":0.05543588785785589},"stroke_or_death":{"low":0.014203400718357332,"high":0.019772426725716385}}},"inputs":{"age_years":{"value":33,"source":"Patient/af-blocked"},"systolic_bp":{"value":152.0,"source":"Observation/af-blocked-pressure-1","time":"2026-03-02T09:15:00Z"},"respiratory_rate":{"value":16.0,"source":"Observation/af-blocked-breathing-1","time":"2026-03-02T09:15:00Z"},"spo2_percent":{"value":98.0,"source":"Observation/af-blocked-spo2-1","time":"2026-03-02T09:15:00Z"},"temperature_c":{"value":36.7,"source":"Observation/af-blocked-temperature-1","time":"2026-03-02T09:15:00Z"},"supplemental_oxygen":{"value":false},"sotalol":{"value":false},"heart_failure":{"value":false},"prior_pci":{"value":false},"prior_cardioversion":{"value":false},"prior_ablation":{"value":false},"af_frequency":{"value":"sometimes","source":"Condition/af-blocked-paroxysmal-af","time":"2026-03-02T09:25:00Z"},"heart_rate_2h":{"value":116.0,"source":"Observation/af-blocked-pulse-2","time":"2026-03-02T11:10:00Z"},"hemoglobin_g_dl":{"value":14.2,"source":"Observation/af-blocked-hemoglobin","time":"2026-03-02T09:40:00Z"},"creatinine_mg_dl":{"value":0.8,"source":"Observation/af-blocked-creatinine","time":"2026-03-02T09:40:00Z"},"bnp_pg_ml":{"value":58.0,"source":"Observation/af-blocked-bnp","time":"2026-03-02T09:40:00Z"}},"unknown":["chest_radiograph"],"blockers":["heart-rate"]}}}');
CREATE TABLE feedback (
	id TEXT NOT NULL, 
	received DOUBLE NOT NULL, 
	card TEXT NOT NULL, 
	time DOUBLE NOT NULL, 
	client TEXT NOT NULL, 
	service TEXT NOT NULL, 
	outcome TEXT NOT NULL, 
	suggestions TEXT NOT NULL, 
	reason_system TEXT NOT NULL, 
	reason_code TEXT NOT NULL, 
	comment TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "feedback" VALUES('a67c21d3ec942f59f1c6e7424a9f0ff6812a204a25a9600e4405b299d60255c7',1772452860.0,'00000000-0000-4000-8000-000000000001',1772452850.0,'https://ehr.example','cardiac-risk','overridden','[]','urn:cardiac-cds:override-reason','no-follow-up','Lives alone');
CREATE TABLE store_format (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT store_format_pkc PRIMARY KEY (version_num)
);
INSERT INTO "store_format" VALUES('1');
CREATE TABLE used_tokens (
	id TEXT NOT NULL, 
	expires DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "used_tokens" VALUES('d1b5e686157c8714ddf2c201c5f501f85367ce72c8da967960c31a5dde8c73fb',5772452800.0);
CREATE TABLE vault (
	id TEXT NOT NULL, 
	expires DOUBLE NOT NULL, 
	sealed BLOB NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "vault" VALUES('112619acabf461d94cfad16ac7fbd4d5e1f8b0a262ca4f9c55896a8eb82c4266',5772452860.0,X'7EB0F9CB0D22837EBFB46DFAE2939D9FAB19ECE62D7E495634A55196770833E1947E16F1C64ED98C6F2854419C7EA594');
CREATE INDEX ix_calls_time ON calls (time);
CREATE INDEX ix_cards_call_id ON cards (call_id);
CREATE INDEX ix_feedback_card ON feedback (card);
CREATE INDEX ix_feedback_received ON feedback (received);
CREATE INDEX ix_answers_owner ON answers (owner);
CREATE INDEX ix_answers_time ON answers (time);
CREATE INDEX ix_used_tokens_expires ON used_tokens (expires);
CREATE INDEX ix_vault_expires ON vault (expires);
CREATE INDEX ix_actions_expires ON actions (expires);
COMMIT;
