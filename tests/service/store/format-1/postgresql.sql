-- A store of format 1, as PostgreSQL dumps it. The patients are made up. Never edit this: later releases must open it.
CREATE TABLE public.actions (
    id text NOT NULL,
    expires double precision NOT NULL,
    result text
);
CREATE TABLE public.answers (
    id text NOT NULL,
    owner text NOT NULL,
    "time" double precision NOT NULL,
    encounter_id text,
    client text NOT NULL,
    fhir_server text NOT NULL,
    patient_id text NOT NULL,
    response text NOT NULL
);
CREATE TABLE public.assessments (
    call_id text NOT NULL,
    pathway text NOT NULL,
    discharge boolean NOT NULL,
    band text NOT NULL,
    models text NOT NULL,
    findings text NOT NULL
);
CREATE TABLE public.calls (
    id text NOT NULL,
    "time" double precision NOT NULL,
    client text NOT NULL,
    fhir_server text NOT NULL,
    service text NOT NULL,
    hook_instance text NOT NULL,
    user_id text NOT NULL,
    mode text NOT NULL,
    patient_id text NOT NULL,
    encounter_id text,
    as_of double precision NOT NULL,
    visit text NOT NULL,
    release text NOT NULL,
    remarks text NOT NULL
);
CREATE TABLE public.cards (
    uuid text NOT NULL,
    call_id text NOT NULL,
    pathway text,
    has_suggestion boolean NOT NULL,
    body text NOT NULL
);
CREATE TABLE public.feedback (
    id text NOT NULL,
    received double precision NOT NULL,
    card text NOT NULL,
    "time" double precision NOT NULL,
    client text NOT NULL,
    service text NOT NULL,
    outcome text NOT NULL,
    suggestions text NOT NULL,
    reason_system text NOT NULL,
    reason_code text NOT NULL,
    comment text NOT NULL
);
CREATE TABLE public.store_format (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.used_tokens (
    id text NOT NULL,
    expires double precision NOT NULL
);
CREATE TABLE public.vault (
    id text NOT NULL,
    expires double precision NOT NULL,
    sealed bytea NOT NULL
);
INSERT INTO public.actions VALUES ('8325f98e5f431fe289487c8d3a390c86e1c8788869537df29210615864692041', 5772452860, '{"saved": true}');
INSERT INTO public.answers VALUES ('5b3102d877ece20ccb7d9df658468d48f11ae0f4442ba73ded63586313c4449e', 'a57594b32d234921d5d05cd0bdc842b1df43652a09ce6285c6446e8e54c59c23', 1772452860, 'af-blocked-visit', 'https://ehr.example', 'https://ehr.example/fhir', 'af-blocked', '{"resourceType":"QuestionnaireResponse","status":"completed"}');
INSERT INTO public.assessments VALUES ('f39cd696-9d7e-4696-a1c4-78e65d036502', 'af-discharge', true, 'low', '{"afford":{"version":"1","provenance":"reconstructed"}}', '{"pathway":"af-discharge","band":"low","scores":{"afford":{"risk":{"low":0.07203671655752131,"high":0.0980267918915169},"hospitalization_or_worse":{"low":0.04453953241837841,"high":0.06126387956573234},"stroke_or_death":{"low":0.01576897536381498,"high":0.021938188408325926}}},"inputs":{"age_years":{"value":42,"source":"Patient/af-low-risk"},"systolic_bp":{"value":148.0,"source":"Observation/af-low-risk-pressure-1","time":"2026-03-02T08:45:00Z"},"respiratory_rate":{"value":18.0,"source":"Observation/af-low-risk-breathing-1","time":"2026-03-02T08:45:00Z"},"spo2_percent":{"value":98.0,"source":"Observation/af-low-risk-spo2-1","time":"2026-03-02T08:45:00Z"},"temperature_c":{"value":36.7,"source":"Observation/af-low-risk-temperature-1","time":"2026-03-02T08:45:00Z"},"supplemental_oxygen":{"value":false},"sotalol":{"value":false},"heart_failure":{"value":false},"prior_pci":{"value":false},"prior_cardioversion":{"value":false},"prior_ablation":{"value":false},"af_frequency":{"value":"sometimes","source":"Condition/af-low-risk-paroxysmal-af","time":"2026-03-02T09:00:00Z"},"heart_rate_2h":{"value":84.0,"source":"Observation/af-low-risk-pulse-2","time":"2026-03-02T10:40:00Z"},"hemoglobin_g_dl":{"value":14.4,"source":"Observation/af-low-risk-hemoglobin","time":"2026-03-02T09:10:00Z"},"creatinine_mg_dl":{"value":0.9,"source":"Observation/af-low-risk-creatinine","time":"2026-03-02T09:10:00Z"},"bnp_pg_ml":{"value":74.0,"source":"Observation/af-low-risk-bnp","time":"2026-03-02T09:10:00Z"}},"unknown":["chest_radiograph"],"gates":{"troponin":[],"rhythm":[],"other-diagnosis":[],"abnormal-result":[],"incomplete-chart":[],"heart-rate":[],"blood-pressure":[],"oxygen":[],"breathing":[],"temperature":[],"active-treatment":[],"other-pathway":[],"stale-vitals":[],"work-pending":[],"recent-procedure":[],"qt-drug":[],"anticoagulation":[],"confirmation":[]},"questions":["chest_radiograph"]}');
INSERT INTO public.assessments VALUES ('170850bf-f05f-4af5-bbbe-2c011c832979', 'af-discharge', false, 'low', '{"afford":{"version":"1","provenance":"reconstructed"}}', '{"pathway":"af-discharge","band":"low","scores":{"afford":{"risk":{"low":0.06525515077088341,"high":0.08903325956852973},"hospitalization_or_worse":{"low":0.040234327227676996,"high":0.05543588785785589},"stroke_or_death":{"low":0.014203400718357332,"high":0.019772426725716385}}},"inputs":{"age_years":{"value":33,"source":"Patient/af-blocked"},"systolic_bp":{"value":152.0,"source":"Observation/af-blocked-pressure-1","time":"2026-03-02T09:15:00Z"},"respiratory_rate":{"value":16.0,"source":"Observation/af-blocked-breathing-1","time":"2026-03-02T09:15:00Z"},"spo2_percent":{"value":98.0,"source":"Observation/af-blocked-spo2-1","time":"2026-03-02T09:15:00Z"},"temperature_c":{"value":36.7,"source":"Observation/af-blocked-temperature-1","time":"2026-03-02T09:15:00Z"},"supplemental_oxygen":{"value":false},"sotalol":{"value":false},"heart_failure":{"value":false},"prior_pci":{"value":false},"prior_cardioversion":{"value":false},"prior_ablation":{"value":false},"af_frequency":{"value":"sometimes","source":"Condition/af-blocked-paroxysmal-af","time":"2026-03-02T09:25:00Z"},"heart_rate_2h":{"value":116.0,"source":"Observation/af-blocked-pulse-2","time":"2026-03-02T11:10:00Z"},"hemoglobin_g_dl":{"value":14.2,"source":"Observation/af-blocked-hemoglobin","time":"2026-03-02T09:40:00Z"},"creatinine_mg_dl":{"value":0.8,"source":"Observation/af-blocked-creatinine","time":"2026-03-02T09:40:00Z"},"bnp_pg_ml":{"value":58.0,"source":"Observation/af-blocked-bnp","time":"2026-03-02T09:40:00Z"}},"unknown":["chest_radiograph"],"blockers":["heart-rate"],"gates":{"troponin":[],"rhythm":[],"other-diagnosis":[],"abnormal-result":[],"incomplete-chart":[],"heart-rate":[{"text":"heart rate 112/min (100 or more)","source":"Observation/af-blocked-pulse-3"}],"blood-pressure":[],"oxygen":[],"breathing":[],"temperature":[],"active-treatment":[],"other-pathway":[],"stale-vitals":[],"work-pending":[],"recent-procedure":[],"qt-drug":[],"anticoagulation":[],"confirmation":[]},"questions":["chest_radiograph"]}');
INSERT INTO public.calls VALUES ('f39cd696-9d7e-4696-a1c4-78e65d036502', 1772452801, 'https://ehr.example', 'https://ehr.example/fhir', 'cardiac-risk', '', 'Practitioner/made-up', 'live', 'af-low-risk', 'af-low-risk-visit', 1772452800, 'c6c40e02a46958df4af710532a848ead7dbbf257653032594c262a7bec81e971', '0.1.0', '{"codes":["loinc|8462-4"],"units":[],"unchecked":[],"undecided":[],"silent":{"cardiac-arrest":"no cardiac arrest is charted in the last 72 hours of this visit","chest-pain":"no chest pain is charted in this visit","af-anticoagulation":"CHA₂DS₂-VASc is under 2 (3 in women)","cardiac-surgery":"no bypass, valve or thoracic aortic surgery is planned","icd-counseling":"this is an acute visit"}}');
INSERT INTO public.calls VALUES ('170850bf-f05f-4af5-bbbe-2c011c832979', 1772452802, 'https://ehr.example', 'https://ehr.example/fhir', 'cardiac-risk', '', 'Practitioner/made-up', 'shadow', 'af-blocked', 'af-blocked-visit', 1772452800, 'ffe2b7e4ab68a4bd9ee6aa98c9a2b3f22db29bb5822b55142d75e26e9dd56123', '0.1.0', '{"codes":["loinc|8462-4"],"units":[],"unchecked":[],"undecided":[],"silent":{"cardiac-arrest":"no cardiac arrest is charted in the last 72 hours of this visit","chest-pain":"no chest pain is charted in this visit","af-anticoagulation":"CHA₂DS₂-VASc is under 2 (3 in women)","cardiac-surgery":"no bypass, valve or thoracic aortic surgery is planned","icd-counseling":"this is an acute visit"}}');
INSERT INTO public.calls VALUES ('fd057635-cc2a-45c9-aab5-ab61e86844c5', 1772452803, 'https://ehr.example', 'https://ehr.example/fhir', 'cardiac-risk', '', 'Practitioner/made-up', 'live', 'no-card', 'no-card-visit', 1772452800, 'c5dbfa6119763ad581931db6e95009e2c8afe1d659a5c9c2f6fabc4cc8ccf8b0', '0.1.0', '{"codes":["icd10|S93.401A","loinc|8462-4"],"units":[],"unchecked":[],"undecided":[],"silent":{"cardiac-arrest":"no cardiac arrest is charted in the last 72 hours of this visit","chest-pain":"no chest pain is charted in this visit","af-discharge":"the AF is from before, and this visit is for something else","af-anticoagulation":"an anticoagulant or an appendage closure is charted","cardiac-surgery":"no bypass, valve or thoracic aortic surgery is planned","icd-counseling":"this is an acute visit"}}');
INSERT INTO public.cards VALUES ('00000000-0000-4000-8000-000000000001', 'f39cd696-9d7e-4696-a1c4-78e65d036502', 'af-discharge', true, '{"uuid":"00000000-0000-4000-8000-000000000001","summary":"AF: 7–9% risk of a 30-day adverse event. Low: consider discharge","indicator":"info","detail":"**Before you accept:** confirm that the ECG shows no ischemia, pre-excitation, block or long QT; that no other illness needs admission; and that follow-up is arranged.\n\n**Unknown:** chest radiograph.\n\n**30-day risk:** 7–9% for any adverse event, from a return visit up to death; 2% for stroke or death.\n\n**Inputs**\n\n- Charted: age 42 years; AF frequency: sometimes\n- 3 h ago: systolic pressure 148 mm Hg; respiratory rate 18/min; oxygen saturation 98%; temperature 36.7 °C; hemoglobin 14.4 g/dL; creatinine 0.9 mg/dL; BNP 74 pg/mL\n- 1.5 h ago: heart rate at 2 hours 84/min\n- Not recorded: supplemental oxygen; home sotalol; heart failure; prior PCI; prior cardioversion; prior ablation\n\n_AFFORD. Reconstructed: the odds ratios are published, the intercept and spline knots are ours._","source":{"label":"cardiac-cds","topic":{"system":"urn:cardiac-cds:topic","code":"afDischargeLow"}},"suggestions":[{"label":"Draft a discharge order","uuid":"91a98313-0730-4d45-a0c4-cbc8f26e63cf","actions":[{"type":"create","description":"Discharge home. Accepting confirms that the ECG shows no ischemia, pre-excitation, block or long QT; that no other illness needs admission; and that follow-up is arranged.","resource":{"resourceType":"ServiceRequest","status":"draft","intent":"proposal","code":{"coding":[{"system":"http://snomed.info/sct","code":"58000006"}],"text":"Discharge home"},"subject":{"reference":"Patient/af-low-risk"},"encounter":{"reference":"Encounter/af-low-risk-visit"}}}]}],"selectionBehavior":"any","overrideReasons":[{"system":"urn:cardiac-cds:override-reason","code":"other-illness","display":"Another illness needs admission"},{"system":"urn:cardiac-cds:override-reason","code":"no-follow-up","display":"No safe follow-up or home support"},{"system":"urn:cardiac-cds:override-reason","code":"clinical-judgment","display":"My clinical judgment differs"},{"system":"urn:cardiac-cds:override-reason","code":"chart-wrong","display":"The chart is wrong or out of date"},{"system":"urn:cardiac-cds:override-reason","code":"not-applicable","display":"Does not apply to this patient"},{"system":"urn:cardiac-cds:override-reason","code":"already-addressed","display":"Already addressed"},{"system":"urn:cardiac-cds:override-reason","code":"patient-preference","display":"The patient prefers otherwise"}],"extension":{"cardiac-cds":{"pathway":"af-discharge","band":"low","scores":{"afford":{"risk":{"low":0.07203671655752131,"high":0.0980267918915169},"hospitalization_or_worse":{"low":0.04453953241837841,"high":0.06126387956573234},"stroke_or_death":{"low":0.01576897536381498,"high":0.021938188408325926}}},"inputs":{"age_years":{"value":42,"source":"Patient/af-low-risk"},"systolic_bp":{"value":148.0,"source":"Observation/af-low-risk-pressure-1","time":"2026-03-02T08:45:00Z"},"respiratory_rate":{"value":18.0,"source":"Observation/af-low-risk-breathing-1","time":"2026-03-02T08:45:00Z"},"spo2_percent":{"value":98.0,"source":"Observation/af-low-risk-spo2-1","time":"2026-03-02T08:45:00Z"},"temperature_c":{"value":36.7,"source":"Observation/af-low-risk-temperature-1","time":"2026-03-02T08:45:00Z"},"supplemental_oxygen":{"value":false},"sotalol":{"value":false},"heart_failure":{"value":false},"prior_pci":{"value":false},"prior_cardioversion":{"value":false},"prior_ablation":{"value":false},"af_frequency":{"value":"sometimes","source":"Condition/af-low-risk-paroxysmal-af","time":"2026-03-02T09:00:00Z"},"heart_rate_2h":{"value":84.0,"source":"Observation/af-low-risk-pulse-2","time":"2026-03-02T10:40:00Z"},"hemoglobin_g_dl":{"value":14.4,"source":"Observation/af-low-risk-hemoglobin","time":"2026-03-02T09:10:00Z"},"creatinine_mg_dl":{"value":0.9,"source":"Observation/af-low-risk-creatinine","time":"2026-03-02T09:10:00Z"},"bnp_pg_ml":{"value":74.0,"source":"Observation/af-low-risk-bnp","time":"2026-03-02T09:10:00Z"}},"unknown":["chest_radiograph"]}}}');
INSERT INTO public.cards VALUES ('00000000-0000-4000-8000-000000000002', '170850bf-f05f-4af5-bbbe-2c011c832979', 'af-discharge', false, '{"uuid":"00000000-0000-4000-8000-000000000002","summary":"AF: not ready for discharge: heart rate 112/min (100 or more). 30-day risk 7–9%","indicator":"info","detail":"**Against discharge**\n\n- Heart rate 112/min (100 or more)\n\n**Unknown:** chest radiograph.\n\n**30-day risk:** 7–9% for any adverse event, from a return visit up to death; 1–2% for stroke or death.\n\n**Inputs**\n\n- Charted: age 33 years; AF frequency: sometimes\n- 3 h ago: systolic pressure 152 mm Hg; respiratory rate 16/min; oxygen saturation 98%; temperature 36.7 °C\n- 2.5 h ago: hemoglobin 14.2 g/dL; creatinine 0.8 mg/dL; BNP 58 pg/mL\n- 50 min ago: heart rate at 2 hours 116/min\n- Not recorded: supplemental oxygen; home sotalol; heart failure; prior PCI; prior cardioversion; prior ablation\n\n_AFFORD. Reconstructed: the odds ratios are published, the intercept and spline knots are ours._","source":{"label":"cardiac-cds","topic":{"system":"urn:cardiac-cds:topic","code":"afDischargeLowBlocked"}},"overrideReasons":[{"system":"urn:cardiac-cds:override-reason","code":"clinical-judgment","display":"My clinical judgment differs"},{"system":"urn:cardiac-cds:override-reason","code":"chart-wrong","display":"The chart is wrong or out of date"},{"system":"urn:cardiac-cds:override-reason","code":"not-applicable","display":"Does not apply to this patient"},{"system":"urn:cardiac-cds:override-reason","code":"already-addressed","display":"Already addressed"},{"system":"urn:cardiac-cds:override-reason","code":"patient-preference","display":"The patient prefers otherwise"}],"extension":{"cardiac-cds":{"pathway":"af-discharge","band":"low","scores":{"afford":{"risk":{"low":0.06525515077088341,"high":0.08903325956852973},"hospitalization_or_worse":{"low":0.040234327227676996,"high":0.05543588785785589},"stroke_or_death":{"low":0.014203400718357332,"high":0.019772426725716385}}},"inputs":{"age_years":{"value":33,"source":"Patient/af-blocked"},"systolic_bp":{"value":152.0,"source":"Observation/af-blocked-pressure-1","time":"2026-03-02T09:15:00Z"},"respiratory_rate":{"value":16.0,"source":"Observation/af-blocked-breathing-1","time":"2026-03-02T09:15:00Z"},"spo2_percent":{"value":98.0,"source":"Observation/af-blocked-spo2-1","time":"2026-03-02T09:15:00Z"},"temperature_c":{"value":36.7,"source":"Observation/af-blocked-temperature-1","time":"2026-03-02T09:15:00Z"},"supplemental_oxygen":{"value":false},"sotalol":{"value":false},"heart_failure":{"value":false},"prior_pci":{"value":false},"prior_cardioversion":{"value":false},"prior_ablation":{"value":false},"af_frequency":{"value":"sometimes","source":"Condition/af-blocked-paroxysmal-af","time":"2026-03-02T09:25:00Z"},"heart_rate_2h":{"value":116.0,"source":"Observation/af-blocked-pulse-2","time":"2026-03-02T11:10:00Z"},"hemoglobin_g_dl":{"value":14.2,"source":"Observation/af-blocked-hemoglobin","time":"2026-03-02T09:40:00Z"},"creatinine_mg_dl":{"value":0.8,"source":"Observation/af-blocked-creatinine","time":"2026-03-02T09:40:00Z"},"bnp_pg_ml":{"value":58.0,"source":"Observation/af-blocked-bnp","time":"2026-03-02T09:40:00Z"}},"unknown":["chest_radiograph"],"blockers":["heart-rate"]}}}');
INSERT INTO public.feedback VALUES ('a67c21d3ec942f59f1c6e7424a9f0ff6812a204a25a9600e4405b299d60255c7', 1772452860, '00000000-0000-4000-8000-000000000001', 1772452850, 'https://ehr.example', 'cardiac-risk', 'overridden', '[]', 'urn:cardiac-cds:override-reason', 'no-follow-up', 'Lives alone');
INSERT INTO public.store_format VALUES ('1');
INSERT INTO public.used_tokens VALUES ('d1b5e686157c8714ddf2c201c5f501f85367ce72c8da967960c31a5dde8c73fb', 5772452800);
INSERT INTO public.vault VALUES ('112619acabf461d94cfad16ac7fbd4d5e1f8b0a262ca4f9c55896a8eb82c4266', 5772452860, '\x6732a50d4d02a112be46a0315f05ef01b61238a1ebccddea60e7af70abe85632b578bbe7ba37faf36284c17fbd171b79');
ALTER TABLE ONLY public.actions
    ADD CONSTRAINT actions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.answers
    ADD CONSTRAINT answers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.assessments
    ADD CONSTRAINT assessments_pkey PRIMARY KEY (call_id, pathway);
ALTER TABLE ONLY public.calls
    ADD CONSTRAINT calls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.cards
    ADD CONSTRAINT cards_pkey PRIMARY KEY (uuid);
ALTER TABLE ONLY public.feedback
    ADD CONSTRAINT feedback_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.store_format
    ADD CONSTRAINT store_format_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.used_tokens
    ADD CONSTRAINT used_tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.vault
    ADD CONSTRAINT vault_pkey PRIMARY KEY (id);
CREATE INDEX ix_actions_expires ON public.actions USING btree (expires);
CREATE INDEX ix_answers_owner ON public.answers USING btree (owner);
CREATE INDEX ix_answers_time ON public.answers USING btree ("time");
CREATE INDEX ix_calls_time ON public.calls USING btree ("time");
CREATE INDEX ix_cards_call_id ON public.cards USING btree (call_id);
CREATE INDEX ix_feedback_card ON public.feedback USING btree (card);
CREATE INDEX ix_feedback_received ON public.feedback USING btree (received);
CREATE INDEX ix_used_tokens_expires ON public.used_tokens USING btree (expires);
CREATE INDEX ix_vault_expires ON public.vault USING btree (expires);
ALTER TABLE ONLY public.assessments
    ADD CONSTRAINT assessments_call_id_fkey FOREIGN KEY (call_id) REFERENCES public.calls(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.cards
    ADD CONSTRAINT cards_call_id_fkey FOREIGN KEY (call_id) REFERENCES public.calls(id) ON DELETE CASCADE;
