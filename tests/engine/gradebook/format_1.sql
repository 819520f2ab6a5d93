-- A gradebook of format 1, with synthetic students. Never regenerate it: later versions must read it.
BEGIN TRANSACTION;
CREATE TABLE details (number INTEGER PRIMARY KEY REFERENCES submissions, data BLOB NOT NULL);
INSERT INTO "details" VALUES(1,X'78018D90BD52C24014858721559E624BC49914CED858C9200533342A3EC0B27B49765876C3DE5D089D3FD80B850FA049007F0AEDEC1C7D0ADFC660B0B1F256B738F7BBE79CC52C474BADC33C3494035F8F1CA0155AE162762778CEB5EB49C8632D94452F076A14702F6711B001CE6FDFDA9684620C486C04C48830B2644CA583E0C3F3F29822027FBFDE8070E4A8F90555B7A0CA3F409FD5CAD3C468159660BC4C1995725DF26AFB3BB9018A5A3D9F1E9F354E5AE4A8D56DB43B6954F8BD2AFE66CCF580675658095973B3A71612FBDAD44ED91FD37DCAAC36182CA9C20918BCB89F44D3976E110745A89030AA18C8E03136DA022BAB5975A8E252B3C11281313D8C67ABBE90A0E8101ED00D3110F154F5B2E24EE27C9132CDE1EB90439F9475D6929D039F1463C03AA348427649E2FB1BC136D65F41BDBEE72F23907161F03C538513BCF90687E1B36A');
INSERT INTO "details" VALUES(2,X'7801658CB10DC23014057B4FF14B0812052515AB38F68B62C9718CBFBF9474286200C80C04503AC6611B929AEB4E3ADD383C39EB2C3C4B48D056971E93D1C2F8E41A54390F724C6862EEAFEF55836E30B334BC77B10FE564E03DDFC787692DBE278B8A6C2BCB65D36D8F8A1612B2A4401DEDA8536A0DF82C3AFD07457150AF1A3E22F1650A6D06DF7E719A3D64');
CREATE TABLE marks (
    version INTEGER PRIMARY KEY, number INTEGER NOT NULL REFERENCES submissions,
    item TEXT NOT NULL, points REAL, rubric TEXT NOT NULL, text TEXT NOT NULL,
    reason TEXT NOT NULL, basis TEXT NOT NULL, who TEXT NOT NULL, at TEXT NOT NULL);
INSERT INTO "marks" VALUES(1,1,'why',2.0,'[0]','What about zero?','','1a7407e8cde58b8152d6','marker 1','2027-01-02T07:26:15+00:00');
CREATE TABLE pages (path TEXT PRIMARY KEY, stamp TEXT NOT NULL);
INSERT INTO "pages" VALUES('feedback/s2.html','ce48f83ea3bb2b16fc4c');
INSERT INTO "pages" VALUES('feedback/s3.html','2e9a4958ce2b52cf8502');
INSERT INTO "pages" VALUES('feedback/s1.html','0f05246f5a6e28faadce');
INSERT INTO "pages" VALUES('report.html','605620ba25334201c1cb');
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('roster','{"lms":"","people":[{"key":"s1","name":"Student 01","ids":["s1","Student 01"]},{"key":"s2","name":"Student 02","ids":["s2","Student 02"]},{"key":"s3","name":"Student 03","ids":["s3","Student 03"]}]}');
INSERT INTO "settings" VALUES('setup','{"root":"course","name":"sums","title":"Sums","questions":[{"id":"double","title":"Doubling","points":4.0,"names":["double"]},{"id":"square","title":"Squaring","points":3.0,"names":["square"]},{"id":"why","title":"Why is $x^2$ never negative?","points":3.0,"model_answer":"MODEL ANSWER: the two signs cancel.","rubric":[{"points":2.0,"text":"Treats negative numbers"},{"points":1.0,"text":"Treats zero"}]}],"scale":{"points_possible":null,"score_threshold":null},"policy":{"due":"2027-03-01","timezone":"UTC","grace_minutes":0,"late_percent":10.0,"late_percent_per_day":0,"late_max_percent":100,"extensions":{},"dropped":[]},"fingerprint":"fb60aaca393b67933ed9"}');
CREATE TABLE submissions (
    number INTEGER PRIMARY KEY, student TEXT NOT NULL UNIQUE, submission TEXT NOT NULL,
    note TEXT NOT NULL, summary TEXT, graded_digest TEXT, fingerprint TEXT, trusted INTEGER);
INSERT INTO "submissions" VALUES(1,'s1','{"student":"s1","digest":"1","submitted_at":"2027-03-02T09:00:00"}','','{"status":"graded","earned":{"double":4,"square":1},"mistakes":{"square":"Cubed"},"answers":{"why":"c95326dbaf59b46490cd"},"protections":["Landlock","seccomp"],"details":"4216663fe188285a9f3d"}','1','fb60aaca393b67933ed9',0);
INSERT INTO "submissions" VALUES(2,'s2','{"student":"s2","digest":"1","submitted_at":"2027-03-02T09:00:00"}','','{"status":"unreadable","cause":"the file is empty","details":"4750a15eb54f6a4870e2"}','1','fb60aaca393b67933ed9',0);
CREATE INDEX marks_by_item ON marks (number, item);
COMMIT;
PRAGMA user_version = 1;
