SELECT pg_catalog.set_config('search_path', '', false);
CREATE SCHEMA turnkeep;
CREATE TABLE turnkeep.approvals (
    id text NOT NULL,
    quest_id text NOT NULL,
    turn_index integer NOT NULL,
    run_id text,
    kind text NOT NULL,
    title text NOT NULL,
    detail text NOT NULL,
    digest text NOT NULL,
    status text NOT NULL,
    created_at double precision NOT NULL,
    in_agent boolean DEFAULT false NOT NULL
);
CREATE TABLE turnkeep.artifacts (
    workspace_id integer NOT NULL,
    name bytea NOT NULL,
    state text NOT NULL,
    kind text NOT NULL,
    type text NOT NULL,
    version integer NOT NULL,
    turn_index integer NOT NULL,
    size bigint NOT NULL,
    digest bytea NOT NULL,
    stored boolean NOT NULL
);
CREATE TABLE turnkeep.captures (
    workspace_id integer NOT NULL,
    number integer NOT NULL,
    turn_index integer NOT NULL,
    at double precision NOT NULL,
    gaps text NOT NULL,
    rules text NOT NULL,
    revealed text NOT NULL
);
CREATE TABLE turnkeep.chunks (
    file bytea NOT NULL,
    "position" bigint NOT NULL,
    digest bytea NOT NULL
);
CREATE TABLE turnkeep.conversations (
    workspace_id integer NOT NULL,
    agent text NOT NULL,
    session text NOT NULL,
    turn_index integer NOT NULL
);
CREATE TABLE turnkeep.entries (
    workspace_id integer NOT NULL,
    folder bytea NOT NULL,
    name bytea NOT NULL,
    since integer NOT NULL,
    until integer NOT NULL,
    hidden boolean NOT NULL,
    path bytea NOT NULL,
    kind text NOT NULL,
    size bigint NOT NULL,
    digest bytea NOT NULL,
    executable boolean NOT NULL,
    target bytea,
    content text NOT NULL,
    unstable boolean NOT NULL,
    stamp bytea,
    mode integer,
    marks integer,
    end_marks integer,
    lifetime integer DEFAULT 10 NOT NULL
);
CREATE TABLE turnkeep.events (
    quest_id text NOT NULL,
    seq bigint NOT NULL,
    type text NOT NULL,
    at double precision NOT NULL,
    data text NOT NULL,
    output_of integer
);
CREATE TABLE turnkeep.evidence (
    record bigint NOT NULL,
    "position" integer NOT NULL,
    quest_id text NOT NULL,
    workspace_id integer NOT NULL,
    place bytea NOT NULL,
    path bytea NOT NULL,
    digest bytea NOT NULL,
    size bigint NOT NULL,
    stale boolean NOT NULL,
    retired boolean NOT NULL,
    forgotten boolean NOT NULL,
    unchecked_since bigint
);
CREATE TABLE turnkeep.forgotten (
    quest_id text NOT NULL,
    path bytea NOT NULL,
    digest bytea NOT NULL,
    size bigint NOT NULL
);
CREATE TABLE turnkeep.hooks (
    workspace_id integer NOT NULL,
    agent text NOT NULL,
    installed_at double precision,
    fired_at double precision
);
CREATE TABLE turnkeep.last_walks (
    workspace_id integer NOT NULL,
    digest bytea,
    rules text NOT NULL,
    git text NOT NULL
);
CREATE TABLE turnkeep.leases (
    id integer NOT NULL,
    holder text NOT NULL,
    expires_at double precision NOT NULL
);
CREATE SEQUENCE turnkeep.leases_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE turnkeep.leases_id_seq OWNED BY turnkeep.leases.id;
CREATE TABLE turnkeep.ledger (
    id text NOT NULL
);
CREATE TABLE turnkeep.objects (
    digest bytea NOT NULL,
    size bigint NOT NULL,
    lease integer NOT NULL,
    pack_id integer,
    frame_offset integer,
    frame_size integer,
    start integer,
    weight integer NOT NULL,
    damaged boolean NOT NULL
);
CREATE TABLE turnkeep.packs (
    id integer NOT NULL,
    name text NOT NULL,
    size bigint NOT NULL,
    object_count integer NOT NULL
);
CREATE SEQUENCE turnkeep.packs_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE turnkeep.packs_id_seq OWNED BY turnkeep.packs.id;
CREATE TABLE turnkeep.quests (
    id text NOT NULL,
    name text NOT NULL,
    goal text,
    host text NOT NULL,
    root bytea,
    created_at double precision NOT NULL,
    active_at double precision NOT NULL,
    last_turn integer NOT NULL,
    last_seq bigint NOT NULL,
    stored_bytes bigint NOT NULL,
    summary_error text,
    active_workspace_id integer,
    head_workspace_id integer,
    automatic boolean
);
CREATE TABLE turnkeep.records (
    number bigint NOT NULL,
    quest_id text NOT NULL,
    id text NOT NULL,
    kind text NOT NULL,
    section text NOT NULL,
    ordinal integer NOT NULL,
    workspace_id integer NOT NULL,
    turn_index integer,
    branch text,
    created_at double precision NOT NULL,
    superseded_by text,
    fingerprint bytea NOT NULL,
    headline text NOT NULL,
    content text NOT NULL,
    words text NOT NULL
);
CREATE SEQUENCE turnkeep.records_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE turnkeep.records_number_seq OWNED BY turnkeep.records.number;
CREATE TABLE turnkeep.runs (
    number integer NOT NULL,
    id text NOT NULL,
    quest_id text NOT NULL,
    schedule_id text,
    schedule text NOT NULL,
    due_at double precision NOT NULL,
    status text NOT NULL,
    turn_index integer,
    reason text,
    notify_error text,
    approval_id text,
    session text,
    worker text,
    handovers integer NOT NULL
);
CREATE SEQUENCE turnkeep.runs_number_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE turnkeep.runs_number_seq OWNED BY turnkeep.runs.number;
CREATE TABLE turnkeep.schedules (
    id text NOT NULL,
    quest_id text NOT NULL,
    workspace text,
    name text NOT NULL,
    cron text NOT NULL,
    timezone text NOT NULL,
    budget_seconds double precision NOT NULL,
    allow text NOT NULL,
    notify text NOT NULL,
    agent text,
    prompt text,
    command text,
    paused boolean NOT NULL,
    fired_until double precision NOT NULL
);
CREATE TABLE turnkeep.shared_values (
    key text NOT NULL,
    quest_id text NOT NULL,
    text text NOT NULL
);
CREATE TABLE turnkeep.signatures (
    workspace_id integer NOT NULL,
    folder bytea NOT NULL,
    path bytea NOT NULL,
    signature text NOT NULL,
    capture integer NOT NULL
);
CREATE TABLE turnkeep.slots (
    workspace_id integer NOT NULL,
    token bigint NOT NULL,
    holder text,
    capturing boolean NOT NULL,
    expires_at double precision,
    lent_to integer,
    lent_until double precision,
    pinned_from integer
);
CREATE TABLE turnkeep.tokens (
    digest text NOT NULL,
    name text,
    parent text,
    scope text NOT NULL,
    quest_id text,
    created_at double precision NOT NULL,
    expires_at double precision
);
CREATE TABLE turnkeep.turnkeep_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE turnkeep.turns (
    quest_id text NOT NULL,
    number integer NOT NULL,
    workspace_id integer NOT NULL,
    kind text NOT NULL,
    outcome text,
    capture text NOT NULL,
    capture_error text,
    gaps text NOT NULL,
    gap_count integer NOT NULL,
    uncertain text,
    thinned boolean NOT NULL,
    warnings text NOT NULL,
    change_counts text NOT NULL,
    ref text,
    prompt text,
    message text,
    error text,
    exit_code integer,
    metadata text NOT NULL,
    agent text,
    started_at double precision NOT NULL,
    ended_at double precision,
    output_bytes integer,
    interrupt text,
    conversation text,
    git text,
    overview text,
    undone_by integer
);
CREATE TABLE turnkeep.workers (
    id text NOT NULL,
    host text NOT NULL,
    process text NOT NULL,
    expires_at double precision NOT NULL
);
CREATE TABLE turnkeep.workspaces (
    id integer NOT NULL,
    quest_id text NOT NULL,
    name text NOT NULL,
    host text NOT NULL,
    path bytea NOT NULL,
    outputs bytea NOT NULL,
    place bytea NOT NULL,
    last_capture integer NOT NULL,
    artifact_count integer NOT NULL,
    fingerprint bytea,
    device text,
    capture_error text,
    due_at double precision,
    git text
);
CREATE SEQUENCE turnkeep.workspaces_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE turnkeep.workspaces_id_seq OWNED BY turnkeep.workspaces.id;
ALTER TABLE ONLY turnkeep.leases ALTER COLUMN id SET DEFAULT nextval('turnkeep.leases_id_seq'::regclass);
ALTER TABLE ONLY turnkeep.packs ALTER COLUMN id SET DEFAULT nextval('turnkeep.packs_id_seq'::regclass);
ALTER TABLE ONLY turnkeep.records ALTER COLUMN number SET DEFAULT nextval('turnkeep.records_number_seq'::regclass);
ALTER TABLE ONLY turnkeep.runs ALTER COLUMN number SET DEFAULT nextval('turnkeep.runs_number_seq'::regclass);
ALTER TABLE ONLY turnkeep.workspaces ALTER COLUMN id SET DEFAULT nextval('turnkeep.workspaces_id_seq'::regclass);
INSERT INTO turnkeep.approvals VALUES ('ask-e4125bf121', '42f2adaa38b74966', 3, 'fire-153473446eca', 'execute', 'deploy', '{"command": "deploy"}', 'ca020bda761f7824dbacb0b56078411a287f4dddf2eba79ffd0ffb2be89e67e9', 'pending', 1798614683.653404, false);
INSERT INTO turnkeep.artifacts VALUES (1, '\x656d707479', 'present', 'folder', 'directory', 1, 2, 0, '\x708be9c681316731dcbfb8653fbdcc1081a224fb2e50762be34817124455b472', true);
INSERT INTO turnkeep.artifacts VALUES (1, '\x6c6174657374', 'present', 'link', 'file', 1, 2, 9, '\xa22350b28862150572f20bd8fc9de640d6fb5d9a0435c61423ad6d6ab8f96369', true);
INSERT INTO turnkeep.artifacts VALUES (1, '\x6f6464', 'present', 'folder', 'directory', 1, 2, 79, '\x6139561d9a6258c95709c331c0096314c0161e4764e3db3fceca69a767c14e05', true);
INSERT INTO turnkeep.artifacts VALUES (1, '\x64617461', 'present', 'folder', 'directory', 2, 4, 1530005, '\xb339588ce770dde7cb9d9c3557a25df52a841e6b6e2ef6ba7ca9a61a95f2191d', true);
INSERT INTO turnkeep.artifacts VALUES (1, '\x676f2e7368', 'present', 'file', 'code', 1, 4, 4, '\xb5bea41b6c623f7c09f1bf24dcae58ebab3c0cdd90ad966bc43a45b44867e12b', true);
INSERT INTO turnkeep.artifacts VALUES (1, '\x7265706f72742e6d64', 'present', 'file', 'markdown', 3, 4, 5, '\x2443630b4620165c8b173e7265e17526fe2787ae594364dd6d839ad58f2fc007', true);
INSERT INTO turnkeep.artifacts VALUES (1, '\x72756e2e7368', 'deleted', 'file', 'code', 1, 4, 4, '\xb5bea41b6c623f7c09f1bf24dcae58ebab3c0cdd90ad966bc43a45b44867e12b', true);
INSERT INTO turnkeep.artifacts VALUES (1, '\x6e6f7465732e747874', 'present', 'file', 'file', 1, 5, 7, '\xc9616cb59d02c9ee41e1bd3f02c60ee7ca83b44ecf5719ced43f1a14e0391ed9', true);
INSERT INTO turnkeep.artifacts VALUES (1, '\x687567652e62696e', 'present', 'file', 'file', 1, 6, 3000000, '\x29569f307658944e4010ceb1ff93278396d13d03d8bc0b3aec714280c1b08cce', false);
INSERT INTO turnkeep.artifacts VALUES (1, '\x7365637265742e747874', 'hidden', 'file', 'file', 1, 7, 9, '\x0df365ca17669584aa89f3caa4b225bdc360ead00c44e6779df01ee2a68b7779', true);
INSERT INTO turnkeep.artifacts VALUES (2, '\x746f6f', 'present', 'folder', 'directory', 1, 1, 0, '\x708be9c681316731dcbfb8653fbdcc1081a224fb2e50762be34817124455b472', true);
INSERT INTO turnkeep.artifacts VALUES (3, '\x73657373696f6e2e747874', 'present', 'file', 'file', 1, 1, 33, '\x6ea22b43c9159b055c6899511c8446430ee3d1734252660dae5de2df5636d96e', true);
INSERT INTO turnkeep.artifacts VALUES (3, '\x686f6f6b65642e6d64', 'present', 'file', 'markdown', 1, 2, 16, '\xb055898d7cae79d3c2ad8ddebdd118f73a711956f42632ad62787b0185f3c36d', true);
INSERT INTO turnkeep.artifacts VALUES (4, '\x696465612e6d64', 'present', 'file', 'markdown', 1, 4, 11, '\xeb362d0b4f5109d654d99bc2a9d40f62f579baefd3ebcf53cf8484b721e0b285', true);
INSERT INTO turnkeep.captures VALUES (1, 1, 1, 1798614672.713953, '[]', '"ee1c5bdcf38b7e9610f391571e782ed2"', '[]');
INSERT INTO turnkeep.captures VALUES (1, 2, 2, 1798614672.867721, '[]', '"ee1c5bdcf38b7e9610f391571e782ed2"', '[]');
INSERT INTO turnkeep.captures VALUES (1, 3, 3, 1798614672.92609, '[]', '"ee1c5bdcf38b7e9610f391571e782ed2"', '[]');
INSERT INTO turnkeep.captures VALUES (1, 4, 4, 1798614673.006159, '[]', '"ee1c5bdcf38b7e9610f391571e782ed2"', '[]');
INSERT INTO turnkeep.captures VALUES (1, 5, 5, 1798614673.210044, '[]', '"ee1c5bdcf38b7e9610f391571e782ed2"', '[]');
INSERT INTO turnkeep.captures VALUES (1, 6, 6, 1798614673.345242, '[]', '"ee1c5bdcf38b7e9610f391571e782ed2"', '[]');
INSERT INTO turnkeep.captures VALUES (1, 7, 7, 1798614673.464103, '[]', '"8a63a99f38050d58b4eded6dc3e4dfce"', '[]');
INSERT INTO turnkeep.captures VALUES (2, 1, 1, 1798614674.10543, '"4d4f70cdf887aa8a6d702a62236b729f"', '"401817807f04dd428978d48b33c7387b"', '[]');
INSERT INTO turnkeep.captures VALUES (3, 1, 1, 1798614675.723949, '[]', '"cc1418d302163c6c1737f18122c43666"', '[]');
INSERT INTO turnkeep.captures VALUES (3, 2, 2, 1798614677.099152, '[]', '"0300af6b9ecd6a052cc9b8710ab5416e"', '[]');
INSERT INTO turnkeep.captures VALUES (3, 3, 3, 1798614683.635056, '[]', '"0300af6b9ecd6a052cc9b8710ab5416e"', '[]');
INSERT INTO turnkeep.captures VALUES (4, 1, 4, 1798614684.034333, '[]', '"7e81bb62e5170e38d12dd3ad3891d77c"', '[]');
INSERT INTO turnkeep.chunks VALUES ('\xa12d11e64bd7911264596a14684e3318e79f4005f78a35bdbdee90870d427b4f', 0, '\xd4ffad5a91a77702767918330ff9e80c01870b979289b95229fa4c23d7f0b95f');
INSERT INTO turnkeep.chunks VALUES ('\xa12d11e64bd7911264596a14684e3318e79f4005f78a35bdbdee90870d427b4f', 1, '\xc45af56d95a9aa5a0a85785b79395d3746dea2bfd6bec6fca77341899f96e90b');
INSERT INTO turnkeep.chunks VALUES ('\x9ec8435b5be6fb8d54203fcf643c62a253c2bec325749b3dc3791b94710847f7', 0, '\xd4ffad5a91a77702767918330ff9e80c01870b979289b95229fa4c23d7f0b95f');
INSERT INTO turnkeep.chunks VALUES ('\x9ec8435b5be6fb8d54203fcf643c62a253c2bec325749b3dc3791b94710847f7', 1, '\x5bef605d86f35ac37bec46493ef383bc9179ebc8cd5eb17992f04c8be8c60ead');
INSERT INTO turnkeep.conversations VALUES (3, 'scripted', '352b0262666c4ce199845575821b4911', 1);
INSERT INTO turnkeep.entries VALUES (1, '\x990cb8ebd0afb7150da453a213036a92', '\x6c6174696e2de92e747874', 2, 2147483647, false, '\x6f64642f6c6174696e2de92e747874', 'file', 18, '\x858136086eaf5731123b184e6b0bdcbde9f9fba050a4ce5d01abecab4adcc568', false, NULL, 'stored', false, NULL, 420, 0, 0, 10);
INSERT INTO turnkeep.entries VALUES (1, '\x990cb8ebd0afb7150da453a213036a92', '\x69742773202271756f746564220a2e747874', 2, 2147483647, false, '\x6f64642f69742773202271756f746564220a2e747874', 'file', 22, '\x542b93644943ca2cdfea45699c192ad6437c61597044d62f53903397c3691adc', false, NULL, 'stored', false, NULL, 420, 0, 0, 10);
INSERT INTO turnkeep.entries VALUES (1, '\x990cb8ebd0afb7150da453a213036a92', '\x2d7266', 2, 2147483647, false, '\x6f64642f2d7266', 'file', 5, '\x0709eacf00a7be9549d3fdf5dff69c559c03a3fb02bf8a96adaddc882f30b761', false, NULL, 'stored', false, NULL, 420, 0, 0, 10);
INSERT INTO turnkeep.entries VALUES (1, '\x990cb8ebd0afb7150da453a213036a92', '\xe5a0b1e5918ae69bb820f09f93882e6d64', 2, 2147483647, false, '\x6f64642fe5a0b1e5918ae69bb820f09f93882e6d64', 'file', 34, '\x2f8a8ebe6850f8648b0cb27c87eb12c740c8179f9f4f7e1e234629c56ffb5904', false, NULL, 'stored', false, NULL, 420, 0, 0, 10);
INSERT INTO turnkeep.entries VALUES (1, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x6c6174657374', 2, 2147483647, false, '\x6c6174657374', 'link', 9, '\xa22350b28862150572f20bd8fc9de640d6fb5d9a0435c61423ad6d6ab8f96369', false, '\x7265706f72742e6d64', 'stored', false, NULL, NULL, 0, 0, 10);
INSERT INTO turnkeep.entries VALUES (1, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x656d707479', 2, 2147483647, false, '\x656d707479', 'folder', 0, '\x708be9c681316731dcbfb8653fbdcc1081a224fb2e50762be34817124455b472', false, NULL, 'stored', false, NULL, 493, 0, 0, 10);
INSERT INTO turnkeep.entries VALUES (1, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x6f6464', 2, 2147483647, false, '\x6f6464', 'folder', 79, '\x6139561d9a6258c95709c331c0096314c0161e4764e3db3fceca69a767c14e05', false, NULL, 'stored', false, NULL, 493, 0, 0, 10);
INSERT INTO turnkeep.entries VALUES (1, '\x3a6eb0790f39ac87c94f3856b2dd2c5d', '\x6c6f6e672e6c6f67', 2, 4, false, '\x646174612f6c6f6e672e6c6f67', 'file', 1530000, '\xa12d11e64bd7911264596a14684e3318e79f4005f78a35bdbdee90870d427b4f', false, NULL, 'stored', false, NULL, 420, 0, 0, 1);
INSERT INTO turnkeep.entries VALUES (1, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x64617461', 2, 4, false, '\x64617461', 'folder', 1530000, '\x8c249beece74533dda0ca41da68f5f2b31713418a053f4849d914152536c9b71', false, NULL, 'stored', false, NULL, 493, 0, 0, 1);
INSERT INTO turnkeep.entries VALUES (1, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x7265706f72742e6d64', 2, 4, false, '\x7265706f72742e6d64', 'file', 5, '\x7743ce348d9284d677a185f33295b92266cc435a5b5f775029b300066d26693a', false, NULL, 'stored', false, NULL, 420, 0, 0, 1);
INSERT INTO turnkeep.entries VALUES (1, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x6e6f7465732e747874', 3, 4, false, '\x6e6f7465732e747874', 'file', 7, '\xc9616cb59d02c9ee41e1bd3f02c60ee7ca83b44ecf5719ced43f1a14e0391ed9', false, NULL, 'stored', false, NULL, 420, 0, 0, 1);
INSERT INTO turnkeep.entries VALUES (1, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x72756e2e7368', 2, 4, false, '\x72756e2e7368', 'file', 4, '\xb5bea41b6c623f7c09f1bf24dcae58ebab3c0cdd90ad966bc43a45b44867e12b', true, NULL, 'stored', false, NULL, 493, 0, 0, 1);
INSERT INTO turnkeep.entries VALUES (1, '\x3a6eb0790f39ac87c94f3856b2dd2c5d', '\x6c6f6e672e6c6f67', 4, 2147483647, false, '\x646174612f6c6f6e672e6c6f67', 'file', 1530005, '\x9ec8435b5be6fb8d54203fcf643c62a253c2bec325749b3dc3791b94710847f7', false, NULL, 'stored', false, NULL, 420, 0, 0, 10);
INSERT INTO turnkeep.entries VALUES (1, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x64617461', 4, 2147483647, false, '\x64617461', 'folder', 1530005, '\xb339588ce770dde7cb9d9c3557a25df52a841e6b6e2ef6ba7ca9a61a95f2191d', false, NULL, 'stored', false, NULL, 493, 0, 0, 10);
INSERT INTO turnkeep.entries VALUES (1, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x7265706f72742e6d64', 4, 2147483647, false, '\x7265706f72742e6d64', 'file', 5, '\x2443630b4620165c8b173e7265e17526fe2787ae594364dd6d839ad58f2fc007', false, NULL, 'stored', false, NULL, 420, 0, 0, 10);
INSERT INTO turnkeep.entries VALUES (1, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x676f2e7368', 4, 2147483647, false, '\x676f2e7368', 'file', 4, '\xb5bea41b6c623f7c09f1bf24dcae58ebab3c0cdd90ad966bc43a45b44867e12b', true, NULL, 'stored', false, NULL, 493, 0, 0, 10);
INSERT INTO turnkeep.entries VALUES (1, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x6e6f7465732e747874', 5, 2147483647, false, '\x6e6f7465732e747874', 'file', 7, '\xc9616cb59d02c9ee41e1bd3f02c60ee7ca83b44ecf5719ced43f1a14e0391ed9', false, NULL, 'stored', false, NULL, 420, 0, 0, 10);
INSERT INTO turnkeep.entries VALUES (1, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x687567652e62696e', 6, 2147483647, false, '\x687567652e62696e', 'file', 3000000, '\x29569f307658944e4010ceb1ff93278396d13d03d8bc0b3aec714280c1b08cce', false, NULL, 'listed', false, NULL, 420, 0, 0, 10);
INSERT INTO turnkeep.entries VALUES (1, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x7365637265742e747874', 6, 7, true, '\x7365637265742e747874', 'file', 9, '\x0df365ca17669584aa89f3caa4b225bdc360ead00c44e6779df01ee2a68b7779', false, NULL, 'forgotten', false, NULL, 420, 0, 0, 1);
INSERT INTO turnkeep.entries VALUES (1, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x7265706f72742e6d64', 1, 2, false, '\x7265706f72742e6d64', 'file', 7, '\x16735d9ab36e3fa86c5c97ec5c046e380b4b42a60da502429948272945cd82a8', false, NULL, 'thinned', false, NULL, 420, 0, 0, 1);
INSERT INTO turnkeep.entries VALUES (2, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x746f6f', 1, 2147483647, false, '\x746f6f', 'folder', 0, '\x708be9c681316731dcbfb8653fbdcc1081a224fb2e50762be34817124455b472', false, NULL, 'stored', false, NULL, 493, 0, 0, 10);
INSERT INTO turnkeep.entries VALUES (3, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x686f6f6b65642e6d64', 2, 2147483647, false, '\x686f6f6b65642e6d64', 'file', 16, '\xb055898d7cae79d3c2ad8ddebdd118f73a711956f42632ad62787b0185f3c36d', false, NULL, 'stored', false, '\xa48100001000000000000000ffbc4ef784f6f518ffbc4ef784f6f51827e2200000000000', 420, 0, 0, 10);
INSERT INTO turnkeep.entries VALUES (3, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x73657373696f6e2e747874', 1, 2147483647, false, '\x73657373696f6e2e747874', 'file', 33, '\x6ea22b43c9159b055c6899511c8446430ee3d1734252660dae5de2df5636d96e', false, NULL, 'stored', false, '\xa48100002100000000000000cb5a819e84f6f518cb5a819e84f6f5180ce2200000000000', 420, 0, 0, 10);
INSERT INTO turnkeep.entries VALUES (4, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x696465612e6d64', 1, 2147483647, false, '\x696465612e6d64', 'file', 11, '\xeb362d0b4f5109d654d99bc2a9d40f62f579baefd3ebcf53cf8484b721e0b285', false, NULL, 'stored', false, NULL, 420, 0, 0, 10);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 3, 'artifact', 1798614675.732578, '{"id":"c5456f6610ab4b76754b1066","path":"session.txt","version":1,"turn_index":1,"turn_ref":null,"size_bytes":33,"content_hash":"6ea22b43c9159b055c6899511c8446430ee3d1734252660dae5de2df5636d96e","stored":true,"deleted":false,"workspace":"main","name":"session.txt","artifact_type":"file"}', NULL);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 4, 'turn_ended', 1798614675.732578, '{"index":1,"kind":"agent","outcome":"success","capture":"complete","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{"added":1},"workspace":"main","ref":null,"prompt":"sh ls ../conversations > session.txt\nsay Hello","message":"Hello","error":null,"exit_code":null,"metadata":{"agent":"scripted"},"started_at":"2026-12-30T07:11:14.504Z","ended_at":"2026-12-30T07:11:15.676Z","git":{"branch":"main","start_commit":"d6882a64bccb7ef5beea9028a019577aec64c417","end_commit":"d6882a64bccb7ef5beea9028a019577aec64c417","commits":[]},"undone_by":null,"omitted":0}', NULL);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 5, 'turn_started', 1798614676.814877, '{"index":2,"kind":"agent","outcome":null,"capture":"pending","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{},"workspace":"main","ref":null,"prompt":"Hooked","message":null,"error":null,"exit_code":null,"metadata":{"agent":"claude","conversation":"s-1"},"started_at":"2026-12-30T07:11:16.808Z","ended_at":null,"git":{"branch":"main","start_commit":"d6882a64bccb7ef5beea9028a019577aec64c417","end_commit":null,"commits":[]},"undone_by":null}', NULL);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 6, 'artifact', 1798614677.107974, '{"id":"6a4102219b7899cb3e1b110e","path":"hooked.md","version":1,"turn_index":2,"turn_ref":null,"size_bytes":16,"content_hash":"b055898d7cae79d3c2ad8ddebdd118f73a711956f42632ad62787b0185f3c36d","stored":true,"deleted":false,"workspace":"main","name":"hooked.md","artifact_type":"markdown"}', NULL);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 8, 'scheduled_run', 1798614677.79268, '{"id":"fire-153473446eca","schedule":"yearly","due_at":"2026-12-30T07:11:17.782Z","status":"queued","turn_index":null,"reason":null,"notify_error":null,"approval_id":null}', NULL);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 10, 'scheduled_run', 1798614681.388146, '{"id":"fire-153473446eca","schedule":"yearly","due_at":"2026-12-30T07:11:17.782Z","status":"running","turn_index":3,"reason":null,"notify_error":null,"approval_id":null}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 1, 'turn_started', 1798614672.664319, '{"index":1,"kind":"agent","outcome":null,"capture":"pending","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{},"workspace":"main","ref":null,"prompt":"Sketch","message":null,"error":null,"exit_code":null,"metadata":{},"started_at":"2026-12-30T07:11:12.658Z","ended_at":null,"git":null,"undone_by":null}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 2, 'artifact', 1798614672.720599, '{"id":"c87cd50e3bd4951bdc03f2b5","path":"report.md","version":1,"turn_index":1,"turn_ref":null,"size_bytes":7,"content_hash":"16735d9ab36e3fa86c5c97ec5c046e380b4b42a60da502429948272945cd82a8","stored":true,"deleted":false,"workspace":"main","name":"report.md","artifact_type":"markdown"}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 3, 'turn_ended', 1798614672.720599, '{"index":1,"kind":"agent","outcome":"success","capture":"complete","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{"added":1},"workspace":"main","ref":null,"prompt":"Sketch","message":null,"error":null,"exit_code":null,"metadata":{},"started_at":"2026-12-30T07:11:12.658Z","ended_at":"2026-12-30T07:11:12.679Z","git":null,"undone_by":null,"omitted":0}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 4, 'turn_started', 1798614672.754846, '{"index":2,"kind":"agent","outcome":null,"capture":"pending","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{},"workspace":"main","ref":"job-1","prompt":"Draft","message":null,"error":null,"exit_code":null,"metadata":{"model":"scripted"},"started_at":"2026-12-30T07:11:12.753Z","ended_at":null,"git":null,"undone_by":null}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 5, 'record', 1798614672.794107, '{"id":"run-1","kind":"run","summary":"A first fit","turn_index":2,"branch":null,"workspace":"main","created_at":"2026-12-30T07:11:12.788Z","evidence":[{"path":"report.md","content_hash":"7743ce348d9284d677a185f33295b92266cc435a5b5f775029b300066d26693a","stale":false}],"superseded_by":null,"stale":false,"run_kind":"main","metrics":{"auc":0.75}}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 6, 'agent_output', 1798614672.81228, '{"turn_index":2,"kind":"text","text":"Drafting\u2026 done"}', 2);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 7, 'artifact', 1798614672.871391, '{"id":"2060bdde071b52fbb4971ca1","path":"data","version":1,"turn_index":2,"turn_ref":"job-1","size_bytes":1530000,"content_hash":"8c249beece74533dda0ca41da68f5f2b31713418a053f4849d914152536c9b71","stored":true,"deleted":false,"workspace":"main","name":"data","artifact_type":"directory"}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 8, 'artifact', 1798614672.871391, '{"id":"f549eeb84d19450a3b1eb480","path":"empty","version":1,"turn_index":2,"turn_ref":"job-1","size_bytes":0,"content_hash":"708be9c681316731dcbfb8653fbdcc1081a224fb2e50762be34817124455b472","stored":true,"deleted":false,"workspace":"main","name":"empty","artifact_type":"directory"}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 9, 'artifact', 1798614672.871391, '{"id":"4bf1f64898887f8e05c945bc","path":"latest","version":1,"turn_index":2,"turn_ref":"job-1","size_bytes":9,"content_hash":"a22350b28862150572f20bd8fc9de640d6fb5d9a0435c61423ad6d6ab8f96369","stored":true,"deleted":false,"workspace":"main","name":"latest","artifact_type":"file"}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 10, 'artifact', 1798614672.871391, '{"id":"d47b1e9d76323c4591cac3ae","path":"odd","version":1,"turn_index":2,"turn_ref":"job-1","size_bytes":79,"content_hash":"6139561d9a6258c95709c331c0096314c0161e4764e3db3fceca69a767c14e05","stored":true,"deleted":false,"workspace":"main","name":"odd","artifact_type":"directory"}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 11, 'artifact', 1798614672.871391, '{"id":"c87cd50e3bd4951bdc03f2b5","path":"report.md","version":2,"turn_index":2,"turn_ref":"job-1","size_bytes":5,"content_hash":"7743ce348d9284d677a185f33295b92266cc435a5b5f775029b300066d26693a","stored":true,"deleted":false,"workspace":"main","name":"report.md","artifact_type":"markdown"}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 12, 'artifact', 1798614672.871391, '{"id":"756ab3a4bd2fc9063b95e5f2","path":"run.sh","version":1,"turn_index":2,"turn_ref":"job-1","size_bytes":4,"content_hash":"b5bea41b6c623f7c09f1bf24dcae58ebab3c0cdd90ad966bc43a45b44867e12b","stored":true,"deleted":false,"workspace":"main","name":"run.sh","artifact_type":"code"}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 13, 'turn_ended', 1798614672.871391, '{"index":2,"kind":"agent","outcome":"success","capture":"complete","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{"added":7,"modified":1},"workspace":"main","ref":"job-1","prompt":"Draft","message":"Drafted","error":null,"exit_code":null,"metadata":{"model":"scripted"},"started_at":"2026-12-30T07:11:12.753Z","ended_at":"2026-12-30T07:11:12.814Z","git":null,"undone_by":null,"omitted":0}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 14, 'turn_started', 1798614672.92851, '{"index":3,"kind":"external","outcome":null,"capture":"pending","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{},"workspace":"main","ref":null,"prompt":null,"message":null,"error":null,"exit_code":null,"metadata":{},"started_at":"2026-12-30T07:11:12.922Z","ended_at":null,"git":null,"undone_by":null}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 15, 'artifact', 1798614672.92851, '{"id":"90f331ef4b0fe9a3616899e4","path":"notes.txt","version":1,"turn_index":3,"turn_ref":null,"size_bytes":7,"content_hash":"c9616cb59d02c9ee41e1bd3f02c60ee7ca83b44ecf5719ced43f1a14e0391ed9","stored":true,"deleted":false,"workspace":"main","name":"notes.txt","artifact_type":"file"}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 16, 'turn_ended', 1798614672.92851, '{"index":3,"kind":"external","outcome":"success","capture":"complete","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{"added":1},"workspace":"main","ref":null,"prompt":null,"message":null,"error":null,"exit_code":null,"metadata":{},"started_at":"2026-12-30T07:11:12.922Z","ended_at":"2026-12-30T07:11:12.924Z","git":null,"undone_by":null,"omitted":0}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 17, 'turn_started', 1798614672.942517, '{"index":4,"kind":"agent","outcome":null,"capture":"pending","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{},"workspace":"main","ref":null,"prompt":"Revise","message":null,"error":null,"exit_code":null,"metadata":{},"started_at":"2026-12-30T07:11:12.940Z","ended_at":null,"git":null,"undone_by":null}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 18, 'artifact', 1798614673.011061, '{"id":"2060bdde071b52fbb4971ca1","path":"data","version":2,"turn_index":4,"turn_ref":null,"size_bytes":1530005,"content_hash":"b339588ce770dde7cb9d9c3557a25df52a841e6b6e2ef6ba7ca9a61a95f2191d","stored":true,"deleted":false,"workspace":"main","name":"data","artifact_type":"directory"}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 19, 'artifact', 1798614673.011061, '{"id":"07fafbde14727704df6282ae","path":"go.sh","version":1,"turn_index":4,"turn_ref":null,"size_bytes":4,"content_hash":"b5bea41b6c623f7c09f1bf24dcae58ebab3c0cdd90ad966bc43a45b44867e12b","stored":true,"deleted":false,"workspace":"main","name":"go.sh","artifact_type":"code"}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 20, 'artifact', 1798614673.011061, '{"id":"90f331ef4b0fe9a3616899e4","path":"notes.txt","version":1,"turn_index":4,"turn_ref":null,"size_bytes":7,"content_hash":"c9616cb59d02c9ee41e1bd3f02c60ee7ca83b44ecf5719ced43f1a14e0391ed9","stored":true,"deleted":true,"workspace":"main","name":"notes.txt","artifact_type":"file"}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 21, 'artifact', 1798614673.011061, '{"id":"c87cd50e3bd4951bdc03f2b5","path":"report.md","version":3,"turn_index":4,"turn_ref":null,"size_bytes":5,"content_hash":"2443630b4620165c8b173e7265e17526fe2787ae594364dd6d839ad58f2fc007","stored":true,"deleted":false,"workspace":"main","name":"report.md","artifact_type":"markdown"}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 22, 'artifact', 1798614673.011061, '{"id":"756ab3a4bd2fc9063b95e5f2","path":"run.sh","version":1,"turn_index":4,"turn_ref":null,"size_bytes":4,"content_hash":"b5bea41b6c623f7c09f1bf24dcae58ebab3c0cdd90ad966bc43a45b44867e12b","stored":true,"deleted":true,"workspace":"main","name":"run.sh","artifact_type":"code"}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 23, 'turn_ended', 1798614673.011061, '{"index":4,"kind":"agent","outcome":"exception","capture":"complete","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{"modified":2,"deleted":1,"renamed":1},"workspace":"main","ref":null,"prompt":"Revise","message":null,"error":"KeyError: ''lost''","exit_code":null,"metadata":{},"started_at":"2026-12-30T07:11:12.940Z","ended_at":"2026-12-30T07:11:12.956Z","git":null,"undone_by":null,"omitted":0}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 24, 'turn_started', 1798614673.101751, '{"index":5,"kind":"restore","outcome":null,"capture":"pending","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{},"workspace":"main","ref":null,"prompt":"Restore notes.txt to turn 3","message":null,"error":null,"exit_code":null,"metadata":{},"started_at":"2026-12-30T07:11:13.099Z","ended_at":null,"git":null,"undone_by":null}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 25, 'artifact', 1798614673.212448, '{"id":"90f331ef4b0fe9a3616899e4","path":"notes.txt","version":1,"turn_index":5,"turn_ref":null,"size_bytes":7,"content_hash":"c9616cb59d02c9ee41e1bd3f02c60ee7ca83b44ecf5719ced43f1a14e0391ed9","stored":true,"deleted":false,"workspace":"main","name":"notes.txt","artifact_type":"file"}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 26, 'turn_ended', 1798614673.212448, '{"index":5,"kind":"restore","outcome":"success","capture":"complete","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{"added":1},"workspace":"main","ref":null,"prompt":"Restore notes.txt to turn 3","message":null,"error":null,"exit_code":null,"metadata":{},"started_at":"2026-12-30T07:11:13.099Z","ended_at":"2026-12-30T07:11:13.124Z","git":null,"undone_by":null,"omitted":0}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 27, 'turn_started', 1798614673.267519, '{"index":6,"kind":"agent","outcome":null,"capture":"pending","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{},"workspace":"main","ref":null,"prompt":"Slip","message":null,"error":null,"exit_code":null,"metadata":{},"started_at":"2026-12-30T07:11:13.262Z","ended_at":null,"git":null,"undone_by":null}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 28, 'artifact', 1798614673.348154, '{"id":"3156b7e93bddae9d1c8245e8","path":"huge.bin","version":1,"turn_index":6,"turn_ref":null,"size_bytes":3000000,"content_hash":null,"stored":false,"deleted":false,"workspace":"main","name":"huge.bin","artifact_type":"file"}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 29, 'artifact', 1798614673.348154, '{"id":"8788593660978bd774811b51","path":"secret.txt","version":1,"turn_index":6,"turn_ref":null,"size_bytes":9,"content_hash":"0df365ca17669584aa89f3caa4b225bdc360ead00c44e6779df01ee2a68b7779","stored":true,"deleted":false,"workspace":"main","name":"secret.txt","artifact_type":"file"}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 30, 'turn_ended', 1798614673.348154, '{"index":6,"kind":"agent","outcome":"success","capture":"complete","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":["Listed but not stored, larger than 1.9 MiB (max_file_bytes): huge.bin."],"change_counts":{"added":2},"workspace":"main","ref":null,"prompt":"Slip","message":null,"error":null,"exit_code":null,"metadata":{},"started_at":"2026-12-30T07:11:13.262Z","ended_at":"2026-12-30T07:11:13.294Z","git":null,"undone_by":null,"omitted":0}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 31, 'turn_started', 1798614673.466932, '{"index":7,"kind":"external","outcome":null,"capture":"pending","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{},"workspace":"main","ref":null,"prompt":null,"message":null,"error":null,"exit_code":null,"metadata":{},"started_at":"2026-12-30T07:11:13.461Z","ended_at":null,"git":null,"undone_by":null}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 32, 'turn_ended', 1798614673.466932, '{"index":7,"kind":"external","outcome":"success","capture":"complete","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{},"workspace":"main","ref":null,"prompt":null,"message":null,"error":null,"exit_code":null,"metadata":{},"started_at":"2026-12-30T07:11:13.461Z","ended_at":"2026-12-30T07:11:13.463Z","git":null,"undone_by":null,"omitted":0}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 33, 'record', 1798614673.558865, '{"id":"note-1","kind":"note","summary":"It overfits","turn_index":null,"branch":null,"workspace":"main","created_at":"2026-12-30T07:11:13.556Z","evidence":[],"superseded_by":null,"stale":false}', NULL);
INSERT INTO turnkeep.events VALUES ('47f4964b60d654cb', 34, 'record', 1798614673.599774, '{"id":"go-1","kind":"decision","summary":"go: ship","turn_index":null,"branch":null,"workspace":"main","created_at":"2026-12-30T07:11:13.594Z","evidence":[{"path":"go.sh","content_hash":"b5bea41b6c623f7c09f1bf24dcae58ebab3c0cdd90ad966bc43a45b44867e12b","stale":false}],"superseded_by":null,"stale":false,"verdict":"go","action":"ship","reason":"It holds","supersedes":"note-1"}', NULL);
INSERT INTO turnkeep.events VALUES ('10641065fd6019c1', 1, 'turn_started', 1798614674.058477, '{"index":1,"kind":"agent","outcome":null,"capture":"pending","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{},"workspace":"main","ref":null,"prompt":null,"message":null,"error":null,"exit_code":null,"metadata":{},"started_at":"2026-12-30T07:11:14.052Z","ended_at":null,"git":null,"undone_by":null}', NULL);
INSERT INTO turnkeep.events VALUES ('10641065fd6019c1', 2, 'artifact', 1798614674.111389, '{"id":"3553eb2bbab7a2e4c276bd13","path":"too","version":1,"turn_index":1,"turn_ref":null,"size_bytes":0,"content_hash":"708be9c681316731dcbfb8653fbdcc1081a224fb2e50762be34817124455b472","stored":true,"deleted":false,"workspace":"main","name":"too","artifact_type":"directory"}', NULL);
INSERT INTO turnkeep.events VALUES ('10641065fd6019c1', 3, 'turn_ended', 1798614674.111389, '{"index":1,"kind":"agent","outcome":"success","capture":"partial","capture_error":null,"gaps":"4d4f70cdf887aa8a6d702a62236b729f","gap_count":1,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{},"workspace":"main","ref":null,"prompt":null,"message":null,"error":null,"exit_code":null,"metadata":{},"started_at":"2026-12-30T07:11:14.052Z","ended_at":"2026-12-30T07:11:14.078Z","git":null,"undone_by":null,"omitted":0}', NULL);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 1, 'turn_started', 1798614674.512859, '{"index":1,"kind":"agent","outcome":null,"capture":"pending","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{},"workspace":"main","ref":null,"prompt":"sh ls ../conversations > session.txt\nsay Hello","message":null,"error":null,"exit_code":null,"metadata":{"agent":"scripted"},"started_at":"2026-12-30T07:11:14.504Z","ended_at":null,"git":{"branch":"main","start_commit":"d6882a64bccb7ef5beea9028a019577aec64c417","end_commit":null,"commits":[]},"undone_by":null}', NULL);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 2, 'agent_output', 1798614675.674165, '{"turn_index":1,"kind":"text","text":"Hello"}', 1);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 7, 'turn_ended', 1798614677.107974, '{"index":2,"kind":"agent","outcome":"success","capture":"complete","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{"added":1},"workspace":"main","ref":null,"prompt":"Hooked","message":null,"error":null,"exit_code":null,"metadata":{"agent":"claude","conversation":"s-1"},"started_at":"2026-12-30T07:11:16.808Z","ended_at":"2026-12-30T07:11:17.015Z","git":{"branch":"main","start_commit":"d6882a64bccb7ef5beea9028a019577aec64c417","end_commit":"d6882a64bccb7ef5beea9028a019577aec64c417","commits":[]},"undone_by":null,"omitted":0}', NULL);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 9, 'turn_started', 1798614681.383601, '{"index":3,"kind":"agent","outcome":null,"capture":"pending","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{},"workspace":"main","ref":null,"prompt":"ask deploy","message":null,"error":null,"exit_code":null,"metadata":{"schedule":"yearly","run":"fire-153473446eca","agent":"scripted"},"started_at":"2026-12-30T07:11:21.376Z","ended_at":null,"git":{"branch":"main","start_commit":"d6882a64bccb7ef5beea9028a019577aec64c417","end_commit":null,"commits":[]},"undone_by":null}', NULL);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 11, 'agent_output', 1798614683.587926, '{"turn_index":3,"kind":"tool_call","text":"deploy"}', 3);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 12, 'agent_output', 1798614683.587926, '{"turn_index":3,"kind":"text","text":"deploy: None."}', 3);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 13, 'turn_ended', 1798614683.638567, '{"index":3,"kind":"agent","outcome":"awaiting_approval","capture":"complete","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{},"workspace":"main","ref":null,"prompt":"ask deploy","message":"deploy: None.","error":null,"exit_code":null,"metadata":{"schedule":"yearly","run":"fire-153473446eca","agent":"scripted"},"started_at":"2026-12-30T07:11:21.376Z","ended_at":"2026-12-30T07:11:23.615Z","git":{"branch":"main","start_commit":"d6882a64bccb7ef5beea9028a019577aec64c417","end_commit":"d6882a64bccb7ef5beea9028a019577aec64c417","commits":[]},"undone_by":null,"omitted":0}', NULL);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 14, 'approval_requested', 1798614683.655603, '{"id":"ask-e4125bf121","turn_index":3,"run_id":"fire-153473446eca","kind":"execute","title":"deploy","detail":"{\"command\": \"deploy\"}","status":"pending","created_at":"2026-12-30T07:11:23.653Z","in_agent":false}', NULL);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 15, 'scheduled_run', 1798614683.658367, '{"id":"fire-153473446eca","schedule":"yearly","due_at":"2026-12-30T07:11:17.782Z","status":"awaiting_approval","turn_index":3,"reason":"The agent asks for permission: deploy","notify_error":null,"approval_id":"ask-e4125bf121"}', NULL);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 16, 'record', 1798614683.904675, '{"id":"decision-10e57153","kind":"decision","summary":"Prepared the branch idea","turn_index":null,"branch":"idea","workspace":"idea","created_at":"2026-12-30T07:11:23.901Z","evidence":[],"superseded_by":null,"stale":false,"verdict":"continue","action":"prepare_branch","reason":"not given","target_branch":"idea"}', NULL);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 17, 'turn_started', 1798614683.988025, '{"index":4,"kind":"agent","outcome":null,"capture":"pending","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{},"workspace":"idea","ref":null,"prompt":"Branch","message":null,"error":null,"exit_code":null,"metadata":{},"started_at":"2026-12-30T07:11:23.985Z","ended_at":null,"git":{"branch":"idea","start_commit":"d6882a64bccb7ef5beea9028a019577aec64c417","end_commit":null,"commits":[]},"undone_by":null}', NULL);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 18, 'artifact', 1798614684.039138, '{"id":"ab29d996e14d6dff87379884","path":"idea.md","version":1,"turn_index":4,"turn_ref":null,"size_bytes":11,"content_hash":"eb362d0b4f5109d654d99bc2a9d40f62f579baefd3ebcf53cf8484b721e0b285","stored":true,"deleted":false,"workspace":"idea","name":"idea.md","artifact_type":"markdown"}', NULL);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 19, 'turn_ended', 1798614684.039138, '{"index":4,"kind":"agent","outcome":"success","capture":"complete","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{"added":1},"workspace":"idea","ref":null,"prompt":"Branch","message":null,"error":null,"exit_code":null,"metadata":{},"started_at":"2026-12-30T07:11:23.985Z","ended_at":"2026-12-30T07:11:24.003Z","git":{"branch":"idea","start_commit":"d6882a64bccb7ef5beea9028a019577aec64c417","end_commit":"d6882a64bccb7ef5beea9028a019577aec64c417","commits":[]},"undone_by":null,"omitted":0}', NULL);
INSERT INTO turnkeep.events VALUES ('42f2adaa38b74966', 20, 'turn_started', 1798614684.209132, '{"index":5,"kind":"agent","outcome":null,"capture":"pending","capture_error":null,"gaps":[],"gap_count":0,"uncertain":null,"thinned":false,"warnings":[],"change_counts":{},"workspace":"main","ref":null,"prompt":"Crash","message":null,"error":null,"exit_code":null,"metadata":{},"started_at":"2026-12-30T07:11:24.204Z","ended_at":null,"git":{"branch":"main","start_commit":"d6882a64bccb7ef5beea9028a019577aec64c417","end_commit":null,"commits":[]},"undone_by":null}', NULL);
INSERT INTO turnkeep.evidence VALUES (1, 0, '47f4964b60d654cb', 1, '\xa22350b28862150572f20bd8fc9de640', '\x7265706f72742e6d64', '\x7743ce348d9284d677a185f33295b92266cc435a5b5f775029b300066d26693a', 5, true, false, false, NULL);
INSERT INTO turnkeep.evidence VALUES (3, 0, '47f4964b60d654cb', 1, '\x676d4a2be676c6c43647f8e2cd2b4b44', '\x676f2e7368', '\xb5bea41b6c623f7c09f1bf24dcae58ebab3c0cdd90ad966bc43a45b44867e12b', 4, false, false, false, 34);
INSERT INTO turnkeep.forgotten VALUES ('47f4964b60d654cb', '\x7365637265742e747874', '\x0df365ca17669584aa89f3caa4b225bdc360ead00c44e6779df01ee2a68b7779', 9);
INSERT INTO turnkeep.hooks VALUES (3, 'claude', 1798614676.331356, 1798614676.998797);
INSERT INTO turnkeep.last_walks VALUES (1, '\x115f735c184f2cd6b789ef3c0b1af1690c209affb393d58d96224cecadcb462c', '{"rules":[["(?ai:(?:[^/]+/)*\\.[^/]*(?<!/)/?)","","/.",true,"default rule .*"],["(?ai:(?:[^/]+/)*node_modules(?<!/)/?)","","/node_modules/",true,"default rule node_modules"],["(?ai:(?:[^/]+/)*__pycache__(?<!/)/?)","","/__pycache__/",true,"default rule __pycache__"],["(?ai:(?:[^/]+/)*[^/]*\\.pem(?<!/)/?)","",".pem/",true,"default rule *.pem"],["(?ai:(?:[^/]+/)*[^/]*\\.env(?<!/)/?)","",".env/",true,"default rule *.env"],["(?ai:(?:.+/)?id_(?:rsa|dsa|ecdsa|ed25519)(?:[-_0-9][^/.]*)?(?:\\.(?:bak|backup|old|orig))?/?)","","/id_rsa|/id_dsa|/id_ecdsa|/id_ed25519",true,"default rule for SSH keys"],["(?ai:(?:[^/]+/)*(?:[^/]*\\.p8|[^/]*\\.p12|[^/]*\\.pfx|[^/]*\\.pkcs12|[^/]*\\.ppk|[^/]*\\.jks|[^/]*\\.jceks|[^/]*\\.keystore|[^/]*\\.keytab|[^/]*\\.kdbx|[^/]*\\.ovpn|secring\\.gpg|ssh_host_[^/]*_key|[^/]*\\.tfstate|(?=(?P<g0>[^/]*?\\.tfstate))(?P=g0)[^/]*\\.backup|[^/]*\\.tfstate\\.bak|secrets\\.tfvars|credentials|[^/]*credentials\\.json|credentials\\.yaml|credentials\\.yml|credentials\\.toml|credentials\\.ini|[^/]*_accesskeys\\.csv|client_secret[^/]*\\.json|[^/]*service[^/]account\\.json|[^/]*service[^/]account[^/]key\\.json|(?=(?P<g1>[^/]*?\\-adminsdk\\-))(?P=g1)[^/]*\\.json|[^/]*serviceaccount\\.json|[^/]*serviceaccountkey\\.json|kubeconfig|[^/]*\\.kubeconfig|kubeconfig\\.yaml|kubeconfig\\.yml|secrets\\.json|secrets\\.yaml|secrets\\.yml|secrets\\.toml|htpasswd|_netrc|pgpass\\.conf))","",".p8/|.p12/|.pfx/|.pkcs12/|.ppk/|.jks/|.jceks/|.keystore/|.keytab/|.kdbx/|.ovpn/|/secring.gpg/|/ssh_host_|.tfstate/|.tfstate|.tfstate.bak/|/secrets.tfvars/|/credentials/|credentials.json/|/credentials.yaml/|/credentials.yml/|/credentials.toml/|/credentials.ini/|_accesskeys.csv/|/client_secret|account.json/|key.json/|-adminsdk-|serviceaccount.json/|serviceaccountkey.json/|/kubeconfig/|.kubeconfig/|/kubeconfig.yaml/|/kubeconfig.yml/|/secrets.json/|/secrets.yaml/|/secrets.yml/|/secrets.toml/|/htpasswd/|/_netrc/|/pgpass.conf/",true,"default rule for files that hold secrets"],["(?:.+/)?\\.(?i:git)/?","","/.",true,"git''s own files"],["(?:.+/)?\\.turnkeep(?:-[0-9a-f]+\\.tmp)?/?","","/.",true,"turnkeep''s own files"],["secret\\.txt/?","","/secret.txt/",true,"turnkeep forget"]],"folders":[],"paths":[],"summary_text":true}', '{}');
INSERT INTO turnkeep.last_walks VALUES (2, '\xc985dacd2ce016c05d4659d1b79eab09b17689c534a5e34051affd51bdb1fb3e', '{"rules":[["(?ai:(?:[^/]+/)*\\.[^/]*(?<!/)/?)","","/.",true,"default rule .*"],["(?ai:(?:[^/]+/)*node_modules(?<!/)/?)","","/node_modules/",true,"default rule node_modules"],["(?ai:(?:[^/]+/)*__pycache__(?<!/)/?)","","/__pycache__/",true,"default rule __pycache__"],["(?ai:(?:[^/]+/)*[^/]*\\.pem(?<!/)/?)","",".pem/",true,"default rule *.pem"],["(?ai:(?:[^/]+/)*[^/]*\\.env(?<!/)/?)","",".env/",true,"default rule *.env"],["(?ai:(?:.+/)?id_(?:rsa|dsa|ecdsa|ed25519)(?:[-_0-9][^/.]*)?(?:\\.(?:bak|backup|old|orig))?/?)","","/id_rsa|/id_dsa|/id_ecdsa|/id_ed25519",true,"default rule for SSH keys"],["(?ai:(?:[^/]+/)*(?:[^/]*\\.p8|[^/]*\\.p12|[^/]*\\.pfx|[^/]*\\.pkcs12|[^/]*\\.ppk|[^/]*\\.jks|[^/]*\\.jceks|[^/]*\\.keystore|[^/]*\\.keytab|[^/]*\\.kdbx|[^/]*\\.ovpn|secring\\.gpg|ssh_host_[^/]*_key|[^/]*\\.tfstate|(?=(?P<g0>[^/]*?\\.tfstate))(?P=g0)[^/]*\\.backup|[^/]*\\.tfstate\\.bak|secrets\\.tfvars|credentials|[^/]*credentials\\.json|credentials\\.yaml|credentials\\.yml|credentials\\.toml|credentials\\.ini|[^/]*_accesskeys\\.csv|client_secret[^/]*\\.json|[^/]*service[^/]account\\.json|[^/]*service[^/]account[^/]key\\.json|(?=(?P<g1>[^/]*?\\-adminsdk\\-))(?P=g1)[^/]*\\.json|[^/]*serviceaccount\\.json|[^/]*serviceaccountkey\\.json|kubeconfig|[^/]*\\.kubeconfig|kubeconfig\\.yaml|kubeconfig\\.yml|secrets\\.json|secrets\\.yaml|secrets\\.yml|secrets\\.toml|htpasswd|_netrc|pgpass\\.conf))","",".p8/|.p12/|.pfx/|.pkcs12/|.ppk/|.jks/|.jceks/|.keystore/|.keytab/|.kdbx/|.ovpn/|/secring.gpg/|/ssh_host_|.tfstate/|.tfstate|.tfstate.bak/|/secrets.tfvars/|/credentials/|credentials.json/|/credentials.yaml/|/credentials.yml/|/credentials.toml/|/credentials.ini/|_accesskeys.csv/|/client_secret|account.json/|key.json/|-adminsdk-|serviceaccount.json/|serviceaccountkey.json/|/kubeconfig/|.kubeconfig/|/kubeconfig.yaml/|/kubeconfig.yml/|/secrets.json/|/secrets.yaml/|/secrets.yml/|/secrets.toml/|/htpasswd/|/_netrc/|/pgpass.conf/",true,"default rule for files that hold secrets"],["(?:.+/)?\\.(?i:git)/?","","/.",true,"git''s own files"],["(?:.+/)?\\.turnkeep(?:-[0-9a-f]+\\.tmp)?/?","","/.",true,"turnkeep''s own files"]],"folders":[],"paths":[],"summary_text":true}', '{}');
INSERT INTO turnkeep.last_walks VALUES (4, '\x7780ca02383e21f26f8bbe8c3ccf9dd4c2c170da08c811104914e5f7a6532f49', '{"rules":[["(?ai:(?:[^/]+/)*node_modules(?<!/)/?)","","/node_modules/",true,"default rule node_modules"],["(?ai:(?:[^/]+/)*__pycache__(?<!/)/?)","","/__pycache__/",true,"default rule __pycache__"],["(?ai:(?:[^/]+/)*[^/]*\\.pem(?<!/)/?)","",".pem/",true,"default rule *.pem"],["(?ai:(?:[^/]+/)*[^/]*\\.env(?<!/)/?)","",".env/",true,"default rule *.env"],["(?ai:(?:.+/)?\\.(?:env(?![^/]*[._-](?:example|sample|template|dist)/?$)[^/]*|flaskenv|dev\\.vars[^/]*|secret[^/]*|credentials[^/]*|(?:[^/]*[-_.])?tokens?|npmrc|pypirc|netrc|git-credentials|authinfo[^/]*|htpasswd|pgpass|ssh|gnupg|password-store|vault[-_]pass[^/]*|my(?:login)?\\.cnf|[^/]*history|aws|azure|gcloud|kube|docker|dockercfg|s3cfg|boto|terraformrc|databrickscfg|sentryclirc|kaggle|huggingface)/?)","","/.",true,"default rule for secret dot-names"],["(?ai:(?:.+/)?\\.(?:[^/]*cache|venv|tox|nox|eggs|hypothesis|ipynb_checkpoints|coverage|next|nuxt|svelte-kit|turbo|angular|npm|pnpm-store|gradle|dart_tool|terraform|direnv|pixi|stack-work|hg|svn|jj|sl|DS_Store|[^/]*\\.sw[a-p]|#[^/]*|nfs[0-9a-f]+)/?)","","/.",true,"default rule for caches"],["(?ai:(?:.+/)?id_(?:rsa|dsa|ecdsa|ed25519)(?:[-_0-9][^/.]*)?(?:\\.(?:bak|backup|old|orig))?/?)","","/id_rsa|/id_dsa|/id_ecdsa|/id_ed25519",true,"default rule for SSH keys"],["(?ai:(?:[^/]+/)*(?:[^/]*\\.p8|[^/]*\\.p12|[^/]*\\.pfx|[^/]*\\.pkcs12|[^/]*\\.ppk|[^/]*\\.jks|[^/]*\\.jceks|[^/]*\\.keystore|[^/]*\\.keytab|[^/]*\\.kdbx|[^/]*\\.ovpn|secring\\.gpg|ssh_host_[^/]*_key|[^/]*\\.tfstate|(?=(?P<g0>[^/]*?\\.tfstate))(?P=g0)[^/]*\\.backup|[^/]*\\.tfstate\\.bak|secrets\\.tfvars|credentials|[^/]*credentials\\.json|credentials\\.yaml|credentials\\.yml|credentials\\.toml|credentials\\.ini|[^/]*_accesskeys\\.csv|client_secret[^/]*\\.json|[^/]*service[^/]account\\.json|[^/]*service[^/]account[^/]key\\.json|(?=(?P<g1>[^/]*?\\-adminsdk\\-))(?P=g1)[^/]*\\.json|[^/]*serviceaccount\\.json|[^/]*serviceaccountkey\\.json|kubeconfig|[^/]*\\.kubeconfig|kubeconfig\\.yaml|kubeconfig\\.yml|secrets\\.json|secrets\\.yaml|secrets\\.yml|secrets\\.toml|htpasswd|_netrc|pgpass\\.conf))","",".p8/|.p12/|.pfx/|.pkcs12/|.ppk/|.jks/|.jceks/|.keystore/|.keytab/|.kdbx/|.ovpn/|/secring.gpg/|/ssh_host_|.tfstate/|.tfstate|.tfstate.bak/|/secrets.tfvars/|/credentials/|credentials.json/|/credentials.yaml/|/credentials.yml/|/credentials.toml/|/credentials.ini/|_accesskeys.csv/|/client_secret|account.json/|key.json/|-adminsdk-|serviceaccount.json/|serviceaccountkey.json/|/kubeconfig/|.kubeconfig/|/kubeconfig.yaml/|/kubeconfig.yml/|/secrets.json/|/secrets.yaml/|/secrets.yml/|/secrets.toml/|/htpasswd/|/_netrc/|/pgpass.conf/",true,"default rule for files that hold secrets"],["(?:[^/]+/)*[^/]*\\.log(?<!/)/?","",".log/",true,"main''s .turnkeepignore line 1: *.log"],["(?:[^/]+/)*(?=(?P<g0>[^/]*?a))(?P=g0)(?=(?P<g1>[^/]*?a))(?P=g1)(?=(?P<g2>[^/]*?a))(?P=g2)(?=(?P<g3>[^/]*?a))(?P=g3)(?=(?P<g4>[^/]*?a))(?P=g4)(?=(?P<g5>[^/]*?a))(?P=g5)(?=(?P<g6>[^/]*?a))(?P=g6)(?=(?P<g7>[^/]*?a))(?P=g7)(?=(?P<g8>[^/]*?a))(?P=g8)(?=(?P<g9>[^/]*?a))(?P=g9)(?=(?P<g10>[^/]*?a))(?P=g10)(?=(?P<g11>[^/]*?a))(?P=g11)[^/]*(?!/)[b](?<!/)/?","","/",true,"main''s .turnkeepignore line 2: *a*a*a*a*a*a*a*a*a*a*a*a*[b]"],["(?:.+/)?\\.(?i:git)/?","","/.",true,"git''s own files"],["(?:.+/)?\\.turnkeep(?:-[0-9a-f]+\\.tmp)?/?","","/.",true,"turnkeep''s own files"]],"folders":[],"paths":[],"summary_text":true}', '{}');
INSERT INTO turnkeep.last_walks VALUES (3, '\x1de00a5cf3217c0571022bef3a062953679c56b10f6554257097c0193de229f4', '{"rules":[["(?ai:(?:[^/]+/)*node_modules(?<!/)/?)","","/node_modules/",true,"default rule node_modules"],["(?ai:(?:[^/]+/)*__pycache__(?<!/)/?)","","/__pycache__/",true,"default rule __pycache__"],["(?ai:(?:[^/]+/)*[^/]*\\.pem(?<!/)/?)","",".pem/",true,"default rule *.pem"],["(?ai:(?:[^/]+/)*[^/]*\\.env(?<!/)/?)","",".env/",true,"default rule *.env"],["(?ai:(?:.+/)?\\.(?:env(?![^/]*[._-](?:example|sample|template|dist)/?$)[^/]*|flaskenv|dev\\.vars[^/]*|secret[^/]*|credentials[^/]*|(?:[^/]*[-_.])?tokens?|npmrc|pypirc|netrc|git-credentials|authinfo[^/]*|htpasswd|pgpass|ssh|gnupg|password-store|vault[-_]pass[^/]*|my(?:login)?\\.cnf|[^/]*history|aws|azure|gcloud|kube|docker|dockercfg|s3cfg|boto|terraformrc|databrickscfg|sentryclirc|kaggle|huggingface)/?)","","/.",true,"default rule for secret dot-names"],["(?ai:(?:.+/)?\\.(?:[^/]*cache|venv|tox|nox|eggs|hypothesis|ipynb_checkpoints|coverage|next|nuxt|svelte-kit|turbo|angular|npm|pnpm-store|gradle|dart_tool|terraform|direnv|pixi|stack-work|hg|svn|jj|sl|DS_Store|[^/]*\\.sw[a-p]|#[^/]*|nfs[0-9a-f]+)/?)","","/.",true,"default rule for caches"],["(?ai:(?:.+/)?id_(?:rsa|dsa|ecdsa|ed25519)(?:[-_0-9][^/.]*)?(?:\\.(?:bak|backup|old|orig))?/?)","","/id_rsa|/id_dsa|/id_ecdsa|/id_ed25519",true,"default rule for SSH keys"],["(?ai:(?:[^/]+/)*(?:[^/]*\\.p8|[^/]*\\.p12|[^/]*\\.pfx|[^/]*\\.pkcs12|[^/]*\\.ppk|[^/]*\\.jks|[^/]*\\.jceks|[^/]*\\.keystore|[^/]*\\.keytab|[^/]*\\.kdbx|[^/]*\\.ovpn|secring\\.gpg|ssh_host_[^/]*_key|[^/]*\\.tfstate|(?=(?P<g0>[^/]*?\\.tfstate))(?P=g0)[^/]*\\.backup|[^/]*\\.tfstate\\.bak|secrets\\.tfvars|credentials|[^/]*credentials\\.json|credentials\\.yaml|credentials\\.yml|credentials\\.toml|credentials\\.ini|[^/]*_accesskeys\\.csv|client_secret[^/]*\\.json|[^/]*service[^/]account\\.json|[^/]*service[^/]account[^/]key\\.json|(?=(?P<g1>[^/]*?\\-adminsdk\\-))(?P=g1)[^/]*\\.json|[^/]*serviceaccount\\.json|[^/]*serviceaccountkey\\.json|kubeconfig|[^/]*\\.kubeconfig|kubeconfig\\.yaml|kubeconfig\\.yml|secrets\\.json|secrets\\.yaml|secrets\\.yml|secrets\\.toml|htpasswd|_netrc|pgpass\\.conf))","",".p8/|.p12/|.pfx/|.pkcs12/|.ppk/|.jks/|.jceks/|.keystore/|.keytab/|.kdbx/|.ovpn/|/secring.gpg/|/ssh_host_|.tfstate/|.tfstate|.tfstate.bak/|/secrets.tfvars/|/credentials/|credentials.json/|/credentials.yaml/|/credentials.yml/|/credentials.toml/|/credentials.ini/|_accesskeys.csv/|/client_secret|account.json/|key.json/|-adminsdk-|serviceaccount.json/|serviceaccountkey.json/|/kubeconfig/|.kubeconfig/|/kubeconfig.yaml/|/kubeconfig.yml/|/secrets.json/|/secrets.yaml/|/secrets.yml/|/secrets.toml/|/htpasswd/|/_netrc/|/pgpass.conf/",true,"default rule for files that hold secrets"],["(?:[^/]+/)*[^/]*\\.log(?<!/)/?","",".log/",true,".turnkeepignore line 1: *.log"],["(?:[^/]+/)*(?=(?P<g0>[^/]*?a))(?P=g0)(?=(?P<g1>[^/]*?a))(?P=g1)(?=(?P<g2>[^/]*?a))(?P=g2)(?=(?P<g3>[^/]*?a))(?P=g3)(?=(?P<g4>[^/]*?a))(?P=g4)(?=(?P<g5>[^/]*?a))(?P=g5)(?=(?P<g6>[^/]*?a))(?P=g6)(?=(?P<g7>[^/]*?a))(?P=g7)(?=(?P<g8>[^/]*?a))(?P=g8)(?=(?P<g9>[^/]*?a))(?P=g9)(?=(?P<g10>[^/]*?a))(?P=g10)(?=(?P<g11>[^/]*?a))(?P=g11)[^/]*(?!/)[b](?<!/)/?","","/",true,".turnkeepignore line 2: *a*a*a*a*a*a*a*a*a*a*a*a*[b]"],["(?:.+/)?\\.(?i:git)/?","","/.",true,"git''s own files"],["(?:.+/)?\\.turnkeep(?:-[0-9a-f]+\\.tmp)?/?","","/.",true,"turnkeep''s own files"],["\\.turnkeep/worktrees/idea/?","","/idea/",true,"the workspace idea"]],"folders":[],"paths":[".claude",".mcp.json",".turnkeepignore"],"summary_text":true}', '{}');
INSERT INTO turnkeep.leases VALUES (17, '["sample-host", "boot", "namespace", 100, "1"]', 1);
INSERT INTO turnkeep.ledger VALUES ('789d68b8cc85ea66');
INSERT INTO turnkeep.objects VALUES ('\xa12d11e64bd7911264596a14684e3318e79f4005f78a35bdbdee90870d427b4f', 1530000, 3, NULL, NULL, NULL, NULL, 0, false);
INSERT INTO turnkeep.objects VALUES ('\x9ec8435b5be6fb8d54203fcf643c62a253c2bec325749b3dc3791b94710847f7', 1530005, 5, NULL, NULL, NULL, NULL, 0, false);
INSERT INTO turnkeep.objects VALUES ('\x0709eacf00a7be9549d3fdf5dff69c559c03a3fb02bf8a96adaddc882f30b761', 5, 3, 8, 0, 91, 45, 5, false);
INSERT INTO turnkeep.objects VALUES ('\x2443630b4620165c8b173e7265e17526fe2787ae594364dd6d839ad58f2fc007', 5, 5, 8, 572, 21, 7, 9, false);
INSERT INTO turnkeep.objects VALUES ('\x2f8a8ebe6850f8648b0cb27c87eb12c740c8179f9f4f7e1e234629c56ffb5904', 34, 3, 8, 0, 91, 50, 35, false);
INSERT INTO turnkeep.objects VALUES ('\x542b93644943ca2cdfea45699c192ad6437c61597044d62f53903397c3691adc', 22, 3, 8, 0, 91, 23, 23, false);
INSERT INTO turnkeep.objects VALUES ('\x5bef605d86f35ac37bec46493ef383bc9179ebc8cd5eb17992f04c8be8c60ead', 481429, 5, 8, 593, 163, 0, 163, false);
INSERT INTO turnkeep.objects VALUES ('\x7743ce348d9284d677a185f33295b92266cc435a5b5f775029b300066d26693a', 5, 2, 8, 0, 91, 0, 5, false);
INSERT INTO turnkeep.objects VALUES ('\x858136086eaf5731123b184e6b0bdcbde9f9fba050a4ce5d01abecab4adcc568', 18, 3, 8, 0, 91, 5, 19, false);
INSERT INTO turnkeep.objects VALUES ('\xb5bea41b6c623f7c09f1bf24dcae58ebab3c0cdd90ad966bc43a45b44867e12b', 4, 3, 8, 0, 91, 84, 4, false);
INSERT INTO turnkeep.objects VALUES ('\xc45af56d95a9aa5a0a85785b79395d3746dea2bfd6bec6fca77341899f96e90b', 481424, 3, 8, 414, 158, 0, 158, false);
INSERT INTO turnkeep.objects VALUES ('\xc9616cb59d02c9ee41e1bd3f02c60ee7ca83b44ecf5719ced43f1a14e0391ed9', 7, 4, 8, 572, 21, 0, 12, false);
INSERT INTO turnkeep.objects VALUES ('\xd4ffad5a91a77702767918330ff9e80c01870b979289b95229fa4c23d7f0b95f', 1048576, 3, 8, 91, 323, 0, 323, false);
INSERT INTO turnkeep.objects VALUES ('\x6ea22b43c9159b055c6899511c8446430ee3d1734252660dae5de2df5636d96e', 33, 14, 9, 0, 42, 0, 42, false);
INSERT INTO turnkeep.objects VALUES ('\xb055898d7cae79d3c2ad8ddebdd118f73a711956f42632ad62787b0185f3c36d', 16, 15, 10, 0, 25, 0, 25, false);
INSERT INTO turnkeep.objects VALUES ('\xeb362d0b4f5109d654d99bc2a9d40f62f579baefd3ebcf53cf8484b721e0b285', 11, 16, 11, 0, 20, 0, 20, false);
INSERT INTO turnkeep.packs VALUES (8, '13-35e7fedf19085d41.pack', 756, 11);
INSERT INTO turnkeep.packs VALUES (9, '14-fe0c8844b3058a4d.pack', 42, 1);
INSERT INTO turnkeep.packs VALUES (10, '15-a171bb3f682759bd.pack', 25, 1);
INSERT INTO turnkeep.packs VALUES (11, '16-6bc69a353ea59ee9.pack', 20, 1);
INSERT INTO turnkeep.quests VALUES ('42f2adaa38b74966', 'agents', NULL, 'sample-host', '\x2f7175657374732f6167656e7473', 1798614674.16808, 1798614684.208368, 5, 20, 87, NULL, 3, 3, NULL);
INSERT INTO turnkeep.quests VALUES ('10641065fd6019c1', 'gaps', NULL, 'sample-host', '\x2f7175657374732f67617073', 1798614673.98247, 1798614674.110962, 1, 3, 0, NULL, 2, 2, NULL);
INSERT INTO turnkeep.quests VALUES ('47f4964b60d654cb', 'sample', 'Outlast every upgrade', 'sample-host', '\x2f7175657374732f73616d706c65', 1798614672.532752, 1798614673.768398, 7, 34, 756, NULL, 1, 1, NULL);
INSERT INTO turnkeep.records VALUES (1, '47f4964b60d654cb', 'run-1', 'run', 'runs', 1, 1, 2, NULL, 1798614672.788978, NULL, '\xe357e9350f2fa962ccca87155e58385020e42d9e90a11785374cbc5420ec76e8', 'main: A first fit; auc=0.75', '{"summary":"A first fit","fields":{"run_kind":"main","metrics":{"auc":0.75}}}', 'report md auc 0 75 main a first fit run 1');
INSERT INTO turnkeep.records VALUES (2, '47f4964b60d654cb', 'note-1', 'note', 'others', 1, 1, NULL, NULL, 1798614673.556609, 'go-1', '\x8b7893ba415817a6f15f03b9cd15eab9f25bf7e1206f96bc4115fbe506fe7e03', 'It overfits', '{"summary":"It overfits","fields":{}}', 'it overfits note 1');
INSERT INTO turnkeep.records VALUES (3, '47f4964b60d654cb', 'go-1', 'decision', 'decisions', 1, 1, NULL, NULL, 1798614673.594791, NULL, '\xf07e558701ed75ec52fefc5b9b32f369a4272f531fd211c3cb1c698fc95ea729', 'go: ship; reason: It holds', '{"summary":"go: ship","fields":{"verdict":"go","action":"ship","reason":"It holds","supersedes":"note-1"}}', 'go sh note 1 it holds ship');
INSERT INTO turnkeep.records VALUES (4, '42f2adaa38b74966', 'decision-10e57153', 'decision', 'decisions', 1, 4, NULL, 'idea', 1798614683.901679, NULL, '\x245db547045caf50b464724e172211d96a00a24bd2b9d29914c6b2bbfcc5f3dc', 'Prepared the branch idea; continue: prepare_branch; reason: not given', '{"summary":"Prepared the branch idea","fields":{"verdict":"continue","action":"prepare_branch","reason":"not given","target_branch":"idea"}}', 'idea not given prepare branch continue prepared the decision 10e57153');
INSERT INTO turnkeep.runs VALUES (1, 'fire-153473446eca', '42f2adaa38b74966', '161fe89e93c25004', 'yearly', 1798614677.782152, 'awaiting_approval', 3, 'The agent asks for permission: deploy', NULL, 'ask-e4125bf121', 'b65482a811234ba3911a786e65c116e3', NULL, 0);
INSERT INTO turnkeep.schedules VALUES ('11c04614c3923a0a', '47f4964b60d654cb', NULL, 'nightly', '0 3 * * *', 'Europe/Paris', 3600, '[]', '[]', NULL, NULL, '["make","report"]', false, 1798614673.767261);
INSERT INTO turnkeep.schedules VALUES ('161fe89e93c25004', '42f2adaa38b74966', NULL, 'yearly', '0 0 1 1 *', 'Etc/UTC', 3600, '[]', '[]', 'scripted', 'ask deploy', NULL, true, 1798614677.544393);
INSERT INTO turnkeep.shared_values VALUES ('ee1c5bdcf38b7e9610f391571e782ed2', '47f4964b60d654cb', '{"rules":[["(?ai:(?:[^/]+/)*\\.[^/]*(?<!/)/?)","","/.",true,"default rule .*"],["(?ai:(?:[^/]+/)*node_modules(?<!/)/?)","","/node_modules/",true,"default rule node_modules"],["(?ai:(?:[^/]+/)*__pycache__(?<!/)/?)","","/__pycache__/",true,"default rule __pycache__"],["(?ai:(?:[^/]+/)*[^/]*\\.pem(?<!/)/?)","",".pem/",true,"default rule *.pem"],["(?ai:(?:[^/]+/)*[^/]*\\.env(?<!/)/?)","",".env/",true,"default rule *.env"],["(?ai:(?:.+/)?id_(?:rsa|dsa|ecdsa|ed25519)(?:[-_0-9][^/.]*)?(?:\\.(?:bak|backup|old|orig))?/?)","","/id_rsa|/id_dsa|/id_ecdsa|/id_ed25519",true,"default rule for SSH keys"],["(?ai:(?:[^/]+/)*(?:[^/]*\\.p8|[^/]*\\.p12|[^/]*\\.pfx|[^/]*\\.pkcs12|[^/]*\\.ppk|[^/]*\\.jks|[^/]*\\.jceks|[^/]*\\.keystore|[^/]*\\.keytab|[^/]*\\.kdbx|[^/]*\\.ovpn|secring\\.gpg|ssh_host_[^/]*_key|[^/]*\\.tfstate|(?=(?P<g0>[^/]*?\\.tfstate))(?P=g0)[^/]*\\.backup|[^/]*\\.tfstate\\.bak|secrets\\.tfvars|credentials|[^/]*credentials\\.json|credentials\\.yaml|credentials\\.yml|credentials\\.toml|credentials\\.ini|[^/]*_accesskeys\\.csv|client_secret[^/]*\\.json|[^/]*service[^/]account\\.json|[^/]*service[^/]account[^/]key\\.json|(?=(?P<g1>[^/]*?\\-adminsdk\\-))(?P=g1)[^/]*\\.json|[^/]*serviceaccount\\.json|[^/]*serviceaccountkey\\.json|kubeconfig|[^/]*\\.kubeconfig|kubeconfig\\.yaml|kubeconfig\\.yml|secrets\\.json|secrets\\.yaml|secrets\\.yml|secrets\\.toml|htpasswd|_netrc|pgpass\\.conf))","",".p8/|.p12/|.pfx/|.pkcs12/|.ppk/|.jks/|.jceks/|.keystore/|.keytab/|.kdbx/|.ovpn/|/secring.gpg/|/ssh_host_|.tfstate/|.tfstate|.tfstate.bak/|/secrets.tfvars/|/credentials/|credentials.json/|/credentials.yaml/|/credentials.yml/|/credentials.toml/|/credentials.ini/|_accesskeys.csv/|/client_secret|account.json/|key.json/|-adminsdk-|serviceaccount.json/|serviceaccountkey.json/|/kubeconfig/|.kubeconfig/|/kubeconfig.yaml/|/kubeconfig.yml/|/secrets.json/|/secrets.yaml/|/secrets.yml/|/secrets.toml/|/htpasswd/|/_netrc/|/pgpass.conf/",true,"default rule for files that hold secrets"],["(?:.+/)?\\.(?i:git)/?","","/.",true,"git''s own files"],["(?:.+/)?\\.turnkeep(?:-[0-9a-f]+\\.tmp)?/?","","/.",true,"turnkeep''s own files"]],"folders":[],"paths":[],"summary_text":true}');
INSERT INTO turnkeep.shared_values VALUES ('8a63a99f38050d58b4eded6dc3e4dfce', '47f4964b60d654cb', '{"rules":[["(?ai:(?:[^/]+/)*\\.[^/]*(?<!/)/?)","","/.",true,"default rule .*"],["(?ai:(?:[^/]+/)*node_modules(?<!/)/?)","","/node_modules/",true,"default rule node_modules"],["(?ai:(?:[^/]+/)*__pycache__(?<!/)/?)","","/__pycache__/",true,"default rule __pycache__"],["(?ai:(?:[^/]+/)*[^/]*\\.pem(?<!/)/?)","",".pem/",true,"default rule *.pem"],["(?ai:(?:[^/]+/)*[^/]*\\.env(?<!/)/?)","",".env/",true,"default rule *.env"],["(?ai:(?:.+/)?id_(?:rsa|dsa|ecdsa|ed25519)(?:[-_0-9][^/.]*)?(?:\\.(?:bak|backup|old|orig))?/?)","","/id_rsa|/id_dsa|/id_ecdsa|/id_ed25519",true,"default rule for SSH keys"],["(?ai:(?:[^/]+/)*(?:[^/]*\\.p8|[^/]*\\.p12|[^/]*\\.pfx|[^/]*\\.pkcs12|[^/]*\\.ppk|[^/]*\\.jks|[^/]*\\.jceks|[^/]*\\.keystore|[^/]*\\.keytab|[^/]*\\.kdbx|[^/]*\\.ovpn|secring\\.gpg|ssh_host_[^/]*_key|[^/]*\\.tfstate|(?=(?P<g0>[^/]*?\\.tfstate))(?P=g0)[^/]*\\.backup|[^/]*\\.tfstate\\.bak|secrets\\.tfvars|credentials|[^/]*credentials\\.json|credentials\\.yaml|credentials\\.yml|credentials\\.toml|credentials\\.ini|[^/]*_accesskeys\\.csv|client_secret[^/]*\\.json|[^/]*service[^/]account\\.json|[^/]*service[^/]account[^/]key\\.json|(?=(?P<g1>[^/]*?\\-adminsdk\\-))(?P=g1)[^/]*\\.json|[^/]*serviceaccount\\.json|[^/]*serviceaccountkey\\.json|kubeconfig|[^/]*\\.kubeconfig|kubeconfig\\.yaml|kubeconfig\\.yml|secrets\\.json|secrets\\.yaml|secrets\\.yml|secrets\\.toml|htpasswd|_netrc|pgpass\\.conf))","",".p8/|.p12/|.pfx/|.pkcs12/|.ppk/|.jks/|.jceks/|.keystore/|.keytab/|.kdbx/|.ovpn/|/secring.gpg/|/ssh_host_|.tfstate/|.tfstate|.tfstate.bak/|/secrets.tfvars/|/credentials/|credentials.json/|/credentials.yaml/|/credentials.yml/|/credentials.toml/|/credentials.ini/|_accesskeys.csv/|/client_secret|account.json/|key.json/|-adminsdk-|serviceaccount.json/|serviceaccountkey.json/|/kubeconfig/|.kubeconfig/|/kubeconfig.yaml/|/kubeconfig.yml/|/secrets.json/|/secrets.yaml/|/secrets.yml/|/secrets.toml/|/htpasswd/|/_netrc/|/pgpass.conf/",true,"default rule for files that hold secrets"],["(?:.+/)?\\.(?i:git)/?","","/.",true,"git''s own files"],["(?:.+/)?\\.turnkeep(?:-[0-9a-f]+\\.tmp)?/?","","/.",true,"turnkeep''s own files"],["secret\\.txt/?","","/secret.txt/",true,"turnkeep forget"]],"folders":[],"paths":[],"summary_text":true}');
INSERT INTO turnkeep.shared_values VALUES ('4d4f70cdf887aa8a6d702a62236b729f', '10641065fd6019c1', '[["too/deep","more than 1 folders deep (max_depth)"]]');
INSERT INTO turnkeep.shared_values VALUES ('401817807f04dd428978d48b33c7387b', '10641065fd6019c1', '{"rules":[["(?ai:(?:[^/]+/)*\\.[^/]*(?<!/)/?)","","/.",true,"default rule .*"],["(?ai:(?:[^/]+/)*node_modules(?<!/)/?)","","/node_modules/",true,"default rule node_modules"],["(?ai:(?:[^/]+/)*__pycache__(?<!/)/?)","","/__pycache__/",true,"default rule __pycache__"],["(?ai:(?:[^/]+/)*[^/]*\\.pem(?<!/)/?)","",".pem/",true,"default rule *.pem"],["(?ai:(?:[^/]+/)*[^/]*\\.env(?<!/)/?)","",".env/",true,"default rule *.env"],["(?ai:(?:.+/)?id_(?:rsa|dsa|ecdsa|ed25519)(?:[-_0-9][^/.]*)?(?:\\.(?:bak|backup|old|orig))?/?)","","/id_rsa|/id_dsa|/id_ecdsa|/id_ed25519",true,"default rule for SSH keys"],["(?ai:(?:[^/]+/)*(?:[^/]*\\.p8|[^/]*\\.p12|[^/]*\\.pfx|[^/]*\\.pkcs12|[^/]*\\.ppk|[^/]*\\.jks|[^/]*\\.jceks|[^/]*\\.keystore|[^/]*\\.keytab|[^/]*\\.kdbx|[^/]*\\.ovpn|secring\\.gpg|ssh_host_[^/]*_key|[^/]*\\.tfstate|(?=(?P<g0>[^/]*?\\.tfstate))(?P=g0)[^/]*\\.backup|[^/]*\\.tfstate\\.bak|secrets\\.tfvars|credentials|[^/]*credentials\\.json|credentials\\.yaml|credentials\\.yml|credentials\\.toml|credentials\\.ini|[^/]*_accesskeys\\.csv|client_secret[^/]*\\.json|[^/]*service[^/]account\\.json|[^/]*service[^/]account[^/]key\\.json|(?=(?P<g1>[^/]*?\\-adminsdk\\-))(?P=g1)[^/]*\\.json|[^/]*serviceaccount\\.json|[^/]*serviceaccountkey\\.json|kubeconfig|[^/]*\\.kubeconfig|kubeconfig\\.yaml|kubeconfig\\.yml|secrets\\.json|secrets\\.yaml|secrets\\.yml|secrets\\.toml|htpasswd|_netrc|pgpass\\.conf))","",".p8/|.p12/|.pfx/|.pkcs12/|.ppk/|.jks/|.jceks/|.keystore/|.keytab/|.kdbx/|.ovpn/|/secring.gpg/|/ssh_host_|.tfstate/|.tfstate|.tfstate.bak/|/secrets.tfvars/|/credentials/|credentials.json/|/credentials.yaml/|/credentials.yml/|/credentials.toml/|/credentials.ini/|_accesskeys.csv/|/client_secret|account.json/|key.json/|-adminsdk-|serviceaccount.json/|serviceaccountkey.json/|/kubeconfig/|.kubeconfig/|/kubeconfig.yaml/|/kubeconfig.yml/|/secrets.json/|/secrets.yaml/|/secrets.yml/|/secrets.toml/|/htpasswd/|/_netrc/|/pgpass.conf/",true,"default rule for files that hold secrets"],["(?:.+/)?\\.(?i:git)/?","","/.",true,"git''s own files"],["(?:.+/)?\\.turnkeep(?:-[0-9a-f]+\\.tmp)?/?","","/.",true,"turnkeep''s own files"]],"folders":[],"paths":[],"summary_text":true}');
INSERT INTO turnkeep.shared_values VALUES ('cc1418d302163c6c1737f18122c43666', '42f2adaa38b74966', '{"rules":[["(?ai:(?:[^/]+/)*node_modules(?<!/)/?)","","/node_modules/",true,"default rule node_modules"],["(?ai:(?:[^/]+/)*__pycache__(?<!/)/?)","","/__pycache__/",true,"default rule __pycache__"],["(?ai:(?:[^/]+/)*[^/]*\\.pem(?<!/)/?)","",".pem/",true,"default rule *.pem"],["(?ai:(?:[^/]+/)*[^/]*\\.env(?<!/)/?)","",".env/",true,"default rule *.env"],["(?ai:(?:.+/)?\\.(?:env(?![^/]*[._-](?:example|sample|template|dist)/?$)[^/]*|flaskenv|dev\\.vars[^/]*|secret[^/]*|credentials[^/]*|(?:[^/]*[-_.])?tokens?|npmrc|pypirc|netrc|git-credentials|authinfo[^/]*|htpasswd|pgpass|ssh|gnupg|password-store|vault[-_]pass[^/]*|my(?:login)?\\.cnf|[^/]*history|aws|azure|gcloud|kube|docker|dockercfg|s3cfg|boto|terraformrc|databrickscfg|sentryclirc|kaggle|huggingface)/?)","","/.",true,"default rule for secret dot-names"],["(?ai:(?:.+/)?\\.(?:[^/]*cache|venv|tox|nox|eggs|hypothesis|ipynb_checkpoints|coverage|next|nuxt|svelte-kit|turbo|angular|npm|pnpm-store|gradle|dart_tool|terraform|direnv|pixi|stack-work|hg|svn|jj|sl|DS_Store|[^/]*\\.sw[a-p]|#[^/]*|nfs[0-9a-f]+)/?)","","/.",true,"default rule for caches"],["(?ai:(?:.+/)?id_(?:rsa|dsa|ecdsa|ed25519)(?:[-_0-9][^/.]*)?(?:\\.(?:bak|backup|old|orig))?/?)","","/id_rsa|/id_dsa|/id_ecdsa|/id_ed25519",true,"default rule for SSH keys"],["(?ai:(?:[^/]+/)*(?:[^/]*\\.p8|[^/]*\\.p12|[^/]*\\.pfx|[^/]*\\.pkcs12|[^/]*\\.ppk|[^/]*\\.jks|[^/]*\\.jceks|[^/]*\\.keystore|[^/]*\\.keytab|[^/]*\\.kdbx|[^/]*\\.ovpn|secring\\.gpg|ssh_host_[^/]*_key|[^/]*\\.tfstate|(?=(?P<g0>[^/]*?\\.tfstate))(?P=g0)[^/]*\\.backup|[^/]*\\.tfstate\\.bak|secrets\\.tfvars|credentials|[^/]*credentials\\.json|credentials\\.yaml|credentials\\.yml|credentials\\.toml|credentials\\.ini|[^/]*_accesskeys\\.csv|client_secret[^/]*\\.json|[^/]*service[^/]account\\.json|[^/]*service[^/]account[^/]key\\.json|(?=(?P<g1>[^/]*?\\-adminsdk\\-))(?P=g1)[^/]*\\.json|[^/]*serviceaccount\\.json|[^/]*serviceaccountkey\\.json|kubeconfig|[^/]*\\.kubeconfig|kubeconfig\\.yaml|kubeconfig\\.yml|secrets\\.json|secrets\\.yaml|secrets\\.yml|secrets\\.toml|htpasswd|_netrc|pgpass\\.conf))","",".p8/|.p12/|.pfx/|.pkcs12/|.ppk/|.jks/|.jceks/|.keystore/|.keytab/|.kdbx/|.ovpn/|/secring.gpg/|/ssh_host_|.tfstate/|.tfstate|.tfstate.bak/|/secrets.tfvars/|/credentials/|credentials.json/|/credentials.yaml/|/credentials.yml/|/credentials.toml/|/credentials.ini/|_accesskeys.csv/|/client_secret|account.json/|key.json/|-adminsdk-|serviceaccount.json/|serviceaccountkey.json/|/kubeconfig/|.kubeconfig/|/kubeconfig.yaml/|/kubeconfig.yml/|/secrets.json/|/secrets.yaml/|/secrets.yml/|/secrets.toml/|/htpasswd/|/_netrc/|/pgpass.conf/",true,"default rule for files that hold secrets"],["(?:[^/]+/)*[^/]*\\.log(?<!/)/?","",".log/",true,".turnkeepignore line 1: *.log"],["(?:[^/]+/)*(?=(?P<g0>[^/]*?a))(?P=g0)(?=(?P<g1>[^/]*?a))(?P=g1)(?=(?P<g2>[^/]*?a))(?P=g2)(?=(?P<g3>[^/]*?a))(?P=g3)(?=(?P<g4>[^/]*?a))(?P=g4)(?=(?P<g5>[^/]*?a))(?P=g5)(?=(?P<g6>[^/]*?a))(?P=g6)(?=(?P<g7>[^/]*?a))(?P=g7)(?=(?P<g8>[^/]*?a))(?P=g8)(?=(?P<g9>[^/]*?a))(?P=g9)(?=(?P<g10>[^/]*?a))(?P=g10)(?=(?P<g11>[^/]*?a))(?P=g11)[^/]*(?!/)[b](?<!/)/?","","/",true,".turnkeepignore line 2: *a*a*a*a*a*a*a*a*a*a*a*a*[b]"],["(?:.+/)?\\.(?i:git)/?","","/.",true,"git''s own files"],["(?:.+/)?\\.turnkeep(?:-[0-9a-f]+\\.tmp)?/?","","/.",true,"turnkeep''s own files"]],"folders":[],"paths":[".turnkeepignore"],"summary_text":true}');
INSERT INTO turnkeep.shared_values VALUES ('0300af6b9ecd6a052cc9b8710ab5416e', '42f2adaa38b74966', '{"rules":[["(?ai:(?:[^/]+/)*node_modules(?<!/)/?)","","/node_modules/",true,"default rule node_modules"],["(?ai:(?:[^/]+/)*__pycache__(?<!/)/?)","","/__pycache__/",true,"default rule __pycache__"],["(?ai:(?:[^/]+/)*[^/]*\\.pem(?<!/)/?)","",".pem/",true,"default rule *.pem"],["(?ai:(?:[^/]+/)*[^/]*\\.env(?<!/)/?)","",".env/",true,"default rule *.env"],["(?ai:(?:.+/)?\\.(?:env(?![^/]*[._-](?:example|sample|template|dist)/?$)[^/]*|flaskenv|dev\\.vars[^/]*|secret[^/]*|credentials[^/]*|(?:[^/]*[-_.])?tokens?|npmrc|pypirc|netrc|git-credentials|authinfo[^/]*|htpasswd|pgpass|ssh|gnupg|password-store|vault[-_]pass[^/]*|my(?:login)?\\.cnf|[^/]*history|aws|azure|gcloud|kube|docker|dockercfg|s3cfg|boto|terraformrc|databrickscfg|sentryclirc|kaggle|huggingface)/?)","","/.",true,"default rule for secret dot-names"],["(?ai:(?:.+/)?\\.(?:[^/]*cache|venv|tox|nox|eggs|hypothesis|ipynb_checkpoints|coverage|next|nuxt|svelte-kit|turbo|angular|npm|pnpm-store|gradle|dart_tool|terraform|direnv|pixi|stack-work|hg|svn|jj|sl|DS_Store|[^/]*\\.sw[a-p]|#[^/]*|nfs[0-9a-f]+)/?)","","/.",true,"default rule for caches"],["(?ai:(?:.+/)?id_(?:rsa|dsa|ecdsa|ed25519)(?:[-_0-9][^/.]*)?(?:\\.(?:bak|backup|old|orig))?/?)","","/id_rsa|/id_dsa|/id_ecdsa|/id_ed25519",true,"default rule for SSH keys"],["(?ai:(?:[^/]+/)*(?:[^/]*\\.p8|[^/]*\\.p12|[^/]*\\.pfx|[^/]*\\.pkcs12|[^/]*\\.ppk|[^/]*\\.jks|[^/]*\\.jceks|[^/]*\\.keystore|[^/]*\\.keytab|[^/]*\\.kdbx|[^/]*\\.ovpn|secring\\.gpg|ssh_host_[^/]*_key|[^/]*\\.tfstate|(?=(?P<g0>[^/]*?\\.tfstate))(?P=g0)[^/]*\\.backup|[^/]*\\.tfstate\\.bak|secrets\\.tfvars|credentials|[^/]*credentials\\.json|credentials\\.yaml|credentials\\.yml|credentials\\.toml|credentials\\.ini|[^/]*_accesskeys\\.csv|client_secret[^/]*\\.json|[^/]*service[^/]account\\.json|[^/]*service[^/]account[^/]key\\.json|(?=(?P<g1>[^/]*?\\-adminsdk\\-))(?P=g1)[^/]*\\.json|[^/]*serviceaccount\\.json|[^/]*serviceaccountkey\\.json|kubeconfig|[^/]*\\.kubeconfig|kubeconfig\\.yaml|kubeconfig\\.yml|secrets\\.json|secrets\\.yaml|secrets\\.yml|secrets\\.toml|htpasswd|_netrc|pgpass\\.conf))","",".p8/|.p12/|.pfx/|.pkcs12/|.ppk/|.jks/|.jceks/|.keystore/|.keytab/|.kdbx/|.ovpn/|/secring.gpg/|/ssh_host_|.tfstate/|.tfstate|.tfstate.bak/|/secrets.tfvars/|/credentials/|credentials.json/|/credentials.yaml/|/credentials.yml/|/credentials.toml/|/credentials.ini/|_accesskeys.csv/|/client_secret|account.json/|key.json/|-adminsdk-|serviceaccount.json/|serviceaccountkey.json/|/kubeconfig/|.kubeconfig/|/kubeconfig.yaml/|/kubeconfig.yml/|/secrets.json/|/secrets.yaml/|/secrets.yml/|/secrets.toml/|/htpasswd/|/_netrc/|/pgpass.conf/",true,"default rule for files that hold secrets"],["(?:[^/]+/)*[^/]*\\.log(?<!/)/?","",".log/",true,".turnkeepignore line 1: *.log"],["(?:[^/]+/)*(?=(?P<g0>[^/]*?a))(?P=g0)(?=(?P<g1>[^/]*?a))(?P=g1)(?=(?P<g2>[^/]*?a))(?P=g2)(?=(?P<g3>[^/]*?a))(?P=g3)(?=(?P<g4>[^/]*?a))(?P=g4)(?=(?P<g5>[^/]*?a))(?P=g5)(?=(?P<g6>[^/]*?a))(?P=g6)(?=(?P<g7>[^/]*?a))(?P=g7)(?=(?P<g8>[^/]*?a))(?P=g8)(?=(?P<g9>[^/]*?a))(?P=g9)(?=(?P<g10>[^/]*?a))(?P=g10)(?=(?P<g11>[^/]*?a))(?P=g11)[^/]*(?!/)[b](?<!/)/?","","/",true,".turnkeepignore line 2: *a*a*a*a*a*a*a*a*a*a*a*a*[b]"],["(?:.+/)?\\.(?i:git)/?","","/.",true,"git''s own files"],["(?:.+/)?\\.turnkeep(?:-[0-9a-f]+\\.tmp)?/?","","/.",true,"turnkeep''s own files"]],"folders":[],"paths":[".claude",".mcp.json",".turnkeepignore"],"summary_text":true}');
INSERT INTO turnkeep.shared_values VALUES ('7e81bb62e5170e38d12dd3ad3891d77c', '42f2adaa38b74966', '{"rules":[["(?ai:(?:[^/]+/)*node_modules(?<!/)/?)","","/node_modules/",true,"default rule node_modules"],["(?ai:(?:[^/]+/)*__pycache__(?<!/)/?)","","/__pycache__/",true,"default rule __pycache__"],["(?ai:(?:[^/]+/)*[^/]*\\.pem(?<!/)/?)","",".pem/",true,"default rule *.pem"],["(?ai:(?:[^/]+/)*[^/]*\\.env(?<!/)/?)","",".env/",true,"default rule *.env"],["(?ai:(?:.+/)?\\.(?:env(?![^/]*[._-](?:example|sample|template|dist)/?$)[^/]*|flaskenv|dev\\.vars[^/]*|secret[^/]*|credentials[^/]*|(?:[^/]*[-_.])?tokens?|npmrc|pypirc|netrc|git-credentials|authinfo[^/]*|htpasswd|pgpass|ssh|gnupg|password-store|vault[-_]pass[^/]*|my(?:login)?\\.cnf|[^/]*history|aws|azure|gcloud|kube|docker|dockercfg|s3cfg|boto|terraformrc|databrickscfg|sentryclirc|kaggle|huggingface)/?)","","/.",true,"default rule for secret dot-names"],["(?ai:(?:.+/)?\\.(?:[^/]*cache|venv|tox|nox|eggs|hypothesis|ipynb_checkpoints|coverage|next|nuxt|svelte-kit|turbo|angular|npm|pnpm-store|gradle|dart_tool|terraform|direnv|pixi|stack-work|hg|svn|jj|sl|DS_Store|[^/]*\\.sw[a-p]|#[^/]*|nfs[0-9a-f]+)/?)","","/.",true,"default rule for caches"],["(?ai:(?:.+/)?id_(?:rsa|dsa|ecdsa|ed25519)(?:[-_0-9][^/.]*)?(?:\\.(?:bak|backup|old|orig))?/?)","","/id_rsa|/id_dsa|/id_ecdsa|/id_ed25519",true,"default rule for SSH keys"],["(?ai:(?:[^/]+/)*(?:[^/]*\\.p8|[^/]*\\.p12|[^/]*\\.pfx|[^/]*\\.pkcs12|[^/]*\\.ppk|[^/]*\\.jks|[^/]*\\.jceks|[^/]*\\.keystore|[^/]*\\.keytab|[^/]*\\.kdbx|[^/]*\\.ovpn|secring\\.gpg|ssh_host_[^/]*_key|[^/]*\\.tfstate|(?=(?P<g0>[^/]*?\\.tfstate))(?P=g0)[^/]*\\.backup|[^/]*\\.tfstate\\.bak|secrets\\.tfvars|credentials|[^/]*credentials\\.json|credentials\\.yaml|credentials\\.yml|credentials\\.toml|credentials\\.ini|[^/]*_accesskeys\\.csv|client_secret[^/]*\\.json|[^/]*service[^/]account\\.json|[^/]*service[^/]account[^/]key\\.json|(?=(?P<g1>[^/]*?\\-adminsdk\\-))(?P=g1)[^/]*\\.json|[^/]*serviceaccount\\.json|[^/]*serviceaccountkey\\.json|kubeconfig|[^/]*\\.kubeconfig|kubeconfig\\.yaml|kubeconfig\\.yml|secrets\\.json|secrets\\.yaml|secrets\\.yml|secrets\\.toml|htpasswd|_netrc|pgpass\\.conf))","",".p8/|.p12/|.pfx/|.pkcs12/|.ppk/|.jks/|.jceks/|.keystore/|.keytab/|.kdbx/|.ovpn/|/secring.gpg/|/ssh_host_|.tfstate/|.tfstate|.tfstate.bak/|/secrets.tfvars/|/credentials/|credentials.json/|/credentials.yaml/|/credentials.yml/|/credentials.toml/|/credentials.ini/|_accesskeys.csv/|/client_secret|account.json/|key.json/|-adminsdk-|serviceaccount.json/|serviceaccountkey.json/|/kubeconfig/|.kubeconfig/|/kubeconfig.yaml/|/kubeconfig.yml/|/secrets.json/|/secrets.yaml/|/secrets.yml/|/secrets.toml/|/htpasswd/|/_netrc/|/pgpass.conf/",true,"default rule for files that hold secrets"],["(?:[^/]+/)*[^/]*\\.log(?<!/)/?","",".log/",true,"main''s .turnkeepignore line 1: *.log"],["(?:[^/]+/)*(?=(?P<g0>[^/]*?a))(?P=g0)(?=(?P<g1>[^/]*?a))(?P=g1)(?=(?P<g2>[^/]*?a))(?P=g2)(?=(?P<g3>[^/]*?a))(?P=g3)(?=(?P<g4>[^/]*?a))(?P=g4)(?=(?P<g5>[^/]*?a))(?P=g5)(?=(?P<g6>[^/]*?a))(?P=g6)(?=(?P<g7>[^/]*?a))(?P=g7)(?=(?P<g8>[^/]*?a))(?P=g8)(?=(?P<g9>[^/]*?a))(?P=g9)(?=(?P<g10>[^/]*?a))(?P=g10)(?=(?P<g11>[^/]*?a))(?P=g11)[^/]*(?!/)[b](?<!/)/?","","/",true,"main''s .turnkeepignore line 2: *a*a*a*a*a*a*a*a*a*a*a*a*[b]"],["(?:.+/)?\\.(?i:git)/?","","/.",true,"git''s own files"],["(?:.+/)?\\.turnkeep(?:-[0-9a-f]+\\.tmp)?/?","","/.",true,"turnkeep''s own files"]],"folders":[],"paths":[],"summary_text":true}');
INSERT INTO turnkeep.signatures VALUES (1, '\x2e1cfa82b035c26cbbbdae632cea0705', '\x656d707479', 'c80812a941ab226836cb4e2a94f9c438', 7);
INSERT INTO turnkeep.signatures VALUES (2, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x', '36e9bbf1fda5c7f1dd00c088fc975898', 1);
INSERT INTO turnkeep.signatures VALUES (3, '\xe3b0c44298fc1c149afbf4c8996fb924', '\x', 'b3ef3099948680795b72890222524abd', 3);
INSERT INTO turnkeep.slots VALUES (1, 6, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO turnkeep.slots VALUES (2, 1, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO turnkeep.slots VALUES (4, 1, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO turnkeep.slots VALUES (3, 6, '["sample-host", "boot", "namespace", 100, "1"]', true, 1, NULL, NULL, NULL);
INSERT INTO turnkeep.tokens VALUES ('171ca44519c04457bc1da3aabc3452c6ac9368e1f16a03859958c4b9d6450abd', 'viewer', NULL, 'read', '47f4964b60d654cb', 1798614673.883049, NULL);
INSERT INTO turnkeep.turnkeep_version VALUES ('0008');
INSERT INTO turnkeep.turns VALUES ('47f4964b60d654cb', 2, 1, 'agent', 'success', 'complete', NULL, '[]', 0, NULL, false, '[]', '{"added":7,"modified":1}', 'job-1', 'Draft', 'Drafted', NULL, NULL, '{"model":"scripted"}', NULL, 1798614672.753094, 1798614672.814438, 216, NULL, NULL, NULL, '[{"added":7,"modified":1},["data/long.log","latest","odd/-rf","odd/it''s \"quoted\"\n.txt","odd/latin-\udce9.txt"],0,0]', NULL);
INSERT INTO turnkeep.turns VALUES ('42f2adaa38b74966', 5, 3, 'agent', 'success', 'pending', NULL, '[]', 0, NULL, false, '[]', '{}', NULL, 'Crash', NULL, NULL, NULL, '{}', NULL, 1798614684.204763, 1798614684.23956, NULL, NULL, NULL, '{"start":["main","d6882a64bccb7ef5beea9028a019577aec64c417",null,151,"2154988 65 1798614674152549144",["idea"],1798614684.1740186],"end":null,"commits":[]}', NULL, NULL);
INSERT INTO turnkeep.turns VALUES ('47f4964b60d654cb', 3, 1, 'external', 'success', 'complete', NULL, '[]', 0, NULL, false, '[]', '{"added":1}', NULL, NULL, NULL, NULL, NULL, '{}', NULL, 1798614672.922252, 1798614672.92429, NULL, NULL, NULL, NULL, '[{"added":1},["notes.txt"],0,0]', NULL);
INSERT INTO turnkeep.turns VALUES ('42f2adaa38b74966', 2, 3, 'agent', 'success', 'complete', NULL, '[]', 0, NULL, false, '[]', '{"added":1}', NULL, 'Hooked', NULL, NULL, NULL, '{"agent":"claude","conversation":"s-1"}', '["sample-host", "boot", "namespace", 100, "1"]', 1798614676.808233, 1798614677.015511, NULL, NULL, 'claude:s-1', '{"start":["main","d6882a64bccb7ef5beea9028a019577aec64c417",null,151,"2154988 65 1798614674152549144",[],1798614676.771736],"end":["main","d6882a64bccb7ef5beea9028a019577aec64c417"],"commits":[]}', '[{"added":1},["hooked.md"],0,0]', NULL);
INSERT INTO turnkeep.turns VALUES ('47f4964b60d654cb', 4, 1, 'agent', 'exception', 'complete', NULL, '[]', 0, NULL, false, '[]', '{"modified":2,"deleted":1,"renamed":1}', NULL, 'Revise', NULL, 'KeyError: ''lost''', NULL, '{}', NULL, 1798614672.940849, 1798614672.956401, NULL, NULL, NULL, NULL, '[{"modified":2,"deleted":1,"renamed":1},["data/long.log","go.sh","notes.txt","report.md"],0,0]', NULL);
INSERT INTO turnkeep.turns VALUES ('42f2adaa38b74966', 3, 3, 'agent', 'awaiting_approval', 'complete', NULL, '[]', 0, NULL, false, '[]', '{}', NULL, 'ask deploy', 'deploy: None.', NULL, NULL, '{"schedule":"yearly","run":"fire-153473446eca","agent":"scripted"}', '["sample-host", "boot", "namespace", 100, "1"]', 1798614681.376588, 1798614683.615327, 419, 'heeded', NULL, '{"start":["main","d6882a64bccb7ef5beea9028a019577aec64c417",null,151,"2154988 65 1798614674152549144",[],1798614681.3362112],"end":["main","d6882a64bccb7ef5beea9028a019577aec64c417"],"commits":[]}', NULL, NULL);
INSERT INTO turnkeep.turns VALUES ('47f4964b60d654cb', 5, 1, 'restore', 'success', 'complete', NULL, '[]', 0, NULL, false, '[]', '{"added":1}', NULL, 'Restore notes.txt to turn 3', NULL, NULL, NULL, '{}', NULL, 1798614673.099905, 1798614673.124644, NULL, NULL, NULL, NULL, '[{"added":1},["notes.txt"],0,0]', NULL);
INSERT INTO turnkeep.turns VALUES ('42f2adaa38b74966', 1, 3, 'agent', 'success', 'complete', NULL, '[]', 0, NULL, false, '[]', '{"added":1}', NULL, 'sh ls ../conversations > session.txt
say Hello', 'Hello', NULL, NULL, '{"agent":"scripted"}', '["sample-host", "boot", "namespace", 100, "1"]', 1798614674.504656, 1798614675.676834, 205, 'heeded', NULL, '{"start":["main","d6882a64bccb7ef5beea9028a019577aec64c417",null,151,"2154988 65 1798614674152549144",[],1798614674.405496],"end":["main","d6882a64bccb7ef5beea9028a019577aec64c417"],"commits":[]}', '[{"added":1},["session.txt"],0,0]', NULL);
INSERT INTO turnkeep.turns VALUES ('47f4964b60d654cb', 6, 1, 'agent', 'success', 'complete', NULL, '[]', 0, NULL, false, '["Listed but not stored, larger than 1.9 MiB (max_file_bytes): huge.bin."]', '{"added":2}', NULL, 'Slip', NULL, NULL, NULL, '{}', NULL, 1798614673.262851, 1798614673.294439, NULL, NULL, NULL, NULL, '[{"added":2},["huge.bin","secret.txt"],0,0]', NULL);
INSERT INTO turnkeep.turns VALUES ('47f4964b60d654cb', 7, 1, 'external', 'success', 'complete', NULL, '[]', 0, NULL, false, '[]', '{}', NULL, NULL, NULL, NULL, NULL, '{}', NULL, 1798614673.461923, 1798614673.463285, NULL, NULL, NULL, NULL, '[{},[],0,0]', NULL);
INSERT INTO turnkeep.turns VALUES ('47f4964b60d654cb', 1, 1, 'agent', 'success', 'complete', NULL, '[]', 0, NULL, true, '[]', '{"added":1}', NULL, 'Sketch', NULL, NULL, NULL, '{}', NULL, 1798614672.658775, 1798614672.679421, NULL, NULL, NULL, NULL, '[{"added":1},["report.md"],0,0]', NULL);
INSERT INTO turnkeep.turns VALUES ('10641065fd6019c1', 1, 2, 'agent', 'success', 'partial', NULL, '"4d4f70cdf887aa8a6d702a62236b729f"', 1, NULL, false, '[]', '{}', NULL, NULL, NULL, NULL, NULL, '{}', NULL, 1798614674.052921, 1798614674.078765, NULL, NULL, NULL, NULL, '[{},[],0,0]', NULL);
INSERT INTO turnkeep.turns VALUES ('42f2adaa38b74966', 4, 4, 'agent', 'success', 'complete', NULL, '[]', 0, NULL, false, '[]', '{"added":1}', NULL, 'Branch', NULL, NULL, NULL, '{}', NULL, 1798614683.985446, 1798614684.003514, NULL, NULL, NULL, '{"start":["idea","d6882a64bccb7ef5beea9028a019577aec64c417",null,264,"2155146 65 1798614683887688882",["idea"],1798614683.963186],"end":["idea","d6882a64bccb7ef5beea9028a019577aec64c417"],"commits":[]}', '[{"added":1},["idea.md"],0,0]', NULL);
INSERT INTO turnkeep.workers VALUES ('b45d3421520e19fe', 'sample-host', '["sample-host", "boot", "namespace", 100, "1"]', 1);
INSERT INTO turnkeep.workspaces VALUES (4, '42f2adaa38b74966', 'idea', 'sample-host', '\x2f7175657374732f6167656e74732f2e7475726e6b6565702f776f726b74726565732f69646561', '\x', '\x1451f8b66d7000d14850c800751586468f28227103e98a6cd91d100c97c646c9', 1, 1, NULL, NULL, NULL, NULL, '{"position":["idea","d6882a64bccb7ef5beea9028a019577aec64c417",null,264,"2155146 65 1798614683887688882",["idea"],1798614684.0105598],"settings":[["","","2154985 92 1798614674148004886"],"/quests/user/.config/git/ignore",false],"hidden":[null,{}],"ignored":[null,{}],"agent_folders":[],"unused_agent_folders":[],"once_ignored":[],"birth":1798614683878469422}');
INSERT INTO turnkeep.workspaces VALUES (3, '42f2adaa38b74966', 'main', 'sample-host', '\x2f7175657374732f6167656e7473', '\x', '\x630d3f114d4829d130c7facbde458da04f2e202c4fc235e1d34bba490f9e6045', 3, 2, NULL, NULL, NULL, NULL, '{"position":["main","d6882a64bccb7ef5beea9028a019577aec64c417",null,151,"2154988 65 1798614674152549144",["idea"],1798614684.1740186],"settings":[["","","2154985 92 1798614674148004886"],"/quests/user/.config/git/ignore",false],"hidden":[["d6882a64bccb7ef5beea9028a019577aec64c417",0],{".turnkeepignore":[],".claude":[],".mcp.json":[]}],"ignored":[null,{}],"agent_folders":[],"unused_agent_folders":[".claude"],"once_ignored":[],"birth":null}');
INSERT INTO turnkeep.workspaces VALUES (1, '47f4964b60d654cb', 'main', 'sample-host', '\x2f7175657374732f73616d706c65', '\x', '\xcd87984e4bf1cb62efd376da25dc35b3ad2a91b6f4e080f33e4d5bbdc197aee5', 7, 8, NULL, NULL, NULL, NULL, '{}');
INSERT INTO turnkeep.workspaces VALUES (2, '10641065fd6019c1', 'main', 'sample-host', '\x2f7175657374732f67617073', '\x', '\x0c7d22a15ef59e6ae9f756713079e5d720d3bbf6722f4ef2def57ae621087190', 1, 1, NULL, NULL, NULL, NULL, '{}');
SELECT pg_catalog.setval('turnkeep.leases_id_seq', 17, true);
SELECT pg_catalog.setval('turnkeep.packs_id_seq', 11, true);
SELECT pg_catalog.setval('turnkeep.records_number_seq', 4, true);
SELECT pg_catalog.setval('turnkeep.runs_number_seq', 1, true);
SELECT pg_catalog.setval('turnkeep.workspaces_id_seq', 4, true);
ALTER TABLE ONLY turnkeep.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY turnkeep.artifacts
    ADD CONSTRAINT artifacts_pkey PRIMARY KEY (workspace_id, name);
ALTER TABLE ONLY turnkeep.captures
    ADD CONSTRAINT captures_pkey PRIMARY KEY (workspace_id, number);
ALTER TABLE ONLY turnkeep.chunks
    ADD CONSTRAINT chunks_pkey PRIMARY KEY (file, "position");
ALTER TABLE ONLY turnkeep.conversations
    ADD CONSTRAINT conversations_pkey PRIMARY KEY (workspace_id, agent);
ALTER TABLE ONLY turnkeep.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (workspace_id, folder, name, since);
ALTER TABLE ONLY turnkeep.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (quest_id, seq);
ALTER TABLE ONLY turnkeep.evidence
    ADD CONSTRAINT evidence_pkey PRIMARY KEY (record, "position");
ALTER TABLE ONLY turnkeep.hooks
    ADD CONSTRAINT hooks_pkey PRIMARY KEY (workspace_id, agent);
ALTER TABLE ONLY turnkeep.last_walks
    ADD CONSTRAINT last_walks_pkey PRIMARY KEY (workspace_id);
ALTER TABLE ONLY turnkeep.leases
    ADD CONSTRAINT leases_pkey PRIMARY KEY (id);
ALTER TABLE ONLY turnkeep.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (id);
ALTER TABLE ONLY turnkeep.objects
    ADD CONSTRAINT objects_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY turnkeep.packs
    ADD CONSTRAINT packs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY turnkeep.quests
    ADD CONSTRAINT quests_pkey PRIMARY KEY (id);
ALTER TABLE ONLY turnkeep.records
    ADD CONSTRAINT records_pkey PRIMARY KEY (number);
ALTER TABLE ONLY turnkeep.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (number);
ALTER TABLE ONLY turnkeep.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (id);
ALTER TABLE ONLY turnkeep.shared_values
    ADD CONSTRAINT shared_values_pkey PRIMARY KEY (key);
ALTER TABLE ONLY turnkeep.signatures
    ADD CONSTRAINT signatures_pkey PRIMARY KEY (workspace_id, folder);
ALTER TABLE ONLY turnkeep.slots
    ADD CONSTRAINT slots_pkey PRIMARY KEY (workspace_id);
ALTER TABLE ONLY turnkeep.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY turnkeep.turnkeep_version
    ADD CONSTRAINT turnkeep_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY turnkeep.turns
    ADD CONSTRAINT turns_pkey PRIMARY KEY (quest_id, number);
ALTER TABLE ONLY turnkeep.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY turnkeep.workspaces
    ADD CONSTRAINT workspaces_pkey PRIMARY KEY (id);
CREATE INDEX approvals_by_status ON turnkeep.approvals USING btree (quest_id, status, created_at);
CREATE INDEX artifacts_by_turn ON turnkeep.artifacts USING btree (workspace_id, state, turn_index, name);
CREATE INDEX captures_by_turn ON turnkeep.captures USING btree (workspace_id, turn_index, number);
CREATE INDEX entries_by_end ON turnkeep.entries USING btree (lifetime, workspace_id, until, folder, name) WHERE (until <> 0);
CREATE INDEX entries_by_start ON turnkeep.entries USING btree (lifetime, workspace_id, since) WHERE (since <> 0);
CREATE INDEX events_by_output ON turnkeep.events USING btree (quest_id, output_of, seq);
CREATE INDEX evidence_by_path ON turnkeep.evidence USING btree (workspace_id, place, stale, digest);
CREATE INDEX evidence_to_check ON turnkeep.evidence USING btree (workspace_id, unchecked_since);
CREATE INDEX evidence_to_show ON turnkeep.evidence USING btree (quest_id, stale, retired, record);
CREATE INDEX forgotten_by_quest ON turnkeep.forgotten USING btree (quest_id);
CREATE INDEX quests_by_activity ON turnkeep.quests USING btree (active_at);
CREATE UNIQUE INDEX quests_by_name ON turnkeep.quests USING btree (name);
CREATE INDEX record_words ON turnkeep.records USING gin (array_to_tsvector(string_to_array(words, ' '::text)));
CREATE UNIQUE INDEX records_by_id ON turnkeep.records USING btree (quest_id, id);
CREATE INDEX records_by_kind ON turnkeep.records USING btree (quest_id, kind, number);
CREATE INDEX records_by_section ON turnkeep.records USING btree (quest_id, section, ordinal);
CREATE INDEX records_in_order ON turnkeep.records USING btree (quest_id, number);
CREATE UNIQUE INDEX runs_by_id ON turnkeep.runs USING btree (id);
CREATE INDEX runs_by_quest ON turnkeep.runs USING btree (quest_id, number);
CREATE INDEX runs_by_schedule ON turnkeep.runs USING btree (schedule_id, status);
CREATE INDEX runs_by_status ON turnkeep.runs USING btree (status);
CREATE UNIQUE INDEX schedules_by_name ON turnkeep.schedules USING btree (quest_id, name);
CREATE INDEX shared_values_by_quest ON turnkeep.shared_values USING btree (quest_id);
CREATE INDEX tokens_by_expiry ON turnkeep.tokens USING btree (expires_at);
CREATE UNIQUE INDEX tokens_by_name ON turnkeep.tokens USING btree (name);
CREATE INDEX tokens_by_parent ON turnkeep.tokens USING btree (parent);
CREATE INDEX turns_by_capture ON turnkeep.turns USING btree (capture);
CREATE INDEX turns_by_ref ON turnkeep.turns USING btree (workspace_id, ref);
CREATE INDEX turns_by_workspace ON turnkeep.turns USING btree (workspace_id, number);
CREATE INDEX turns_pending ON turnkeep.turns USING btree (workspace_id, capture);
CREATE INDEX workspaces_by_due ON turnkeep.workspaces USING btree (due_at);
CREATE UNIQUE INDEX workspaces_by_name ON turnkeep.workspaces USING btree (quest_id, name);
CREATE UNIQUE INDEX workspaces_by_place ON turnkeep.workspaces USING btree (place);
ALTER TABLE ONLY turnkeep.approvals
    ADD CONSTRAINT approvals_quest_id_fkey FOREIGN KEY (quest_id) REFERENCES turnkeep.quests(id) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.artifacts
    ADD CONSTRAINT artifacts_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES turnkeep.workspaces(id) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.captures
    ADD CONSTRAINT captures_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES turnkeep.workspaces(id) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.conversations
    ADD CONSTRAINT conversations_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES turnkeep.workspaces(id) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.entries
    ADD CONSTRAINT entries_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES turnkeep.workspaces(id) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.events
    ADD CONSTRAINT events_quest_id_fkey FOREIGN KEY (quest_id) REFERENCES turnkeep.quests(id) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.evidence
    ADD CONSTRAINT evidence_record_fkey FOREIGN KEY (record) REFERENCES turnkeep.records(number) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.forgotten
    ADD CONSTRAINT forgotten_quest_id_fkey FOREIGN KEY (quest_id) REFERENCES turnkeep.quests(id) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.hooks
    ADD CONSTRAINT hooks_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES turnkeep.workspaces(id) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.last_walks
    ADD CONSTRAINT last_walks_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES turnkeep.workspaces(id) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.records
    ADD CONSTRAINT records_quest_id_fkey FOREIGN KEY (quest_id) REFERENCES turnkeep.quests(id) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.records
    ADD CONSTRAINT records_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES turnkeep.workspaces(id) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.runs
    ADD CONSTRAINT runs_quest_id_fkey FOREIGN KEY (quest_id) REFERENCES turnkeep.quests(id) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.runs
    ADD CONSTRAINT runs_schedule_id_fkey FOREIGN KEY (schedule_id) REFERENCES turnkeep.schedules(id) ON DELETE SET NULL;
ALTER TABLE ONLY turnkeep.schedules
    ADD CONSTRAINT schedules_quest_id_fkey FOREIGN KEY (quest_id) REFERENCES turnkeep.quests(id) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.shared_values
    ADD CONSTRAINT shared_values_quest_id_fkey FOREIGN KEY (quest_id) REFERENCES turnkeep.quests(id) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.signatures
    ADD CONSTRAINT signatures_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES turnkeep.workspaces(id) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.slots
    ADD CONSTRAINT slots_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES turnkeep.workspaces(id) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.tokens
    ADD CONSTRAINT tokens_parent_fkey FOREIGN KEY (parent) REFERENCES turnkeep.tokens(digest) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.tokens
    ADD CONSTRAINT tokens_quest_id_fkey FOREIGN KEY (quest_id) REFERENCES turnkeep.quests(id) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.turns
    ADD CONSTRAINT turns_quest_id_fkey FOREIGN KEY (quest_id) REFERENCES turnkeep.quests(id) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.turns
    ADD CONSTRAINT turns_workspace_id_fkey FOREIGN KEY (workspace_id) REFERENCES turnkeep.workspaces(id) ON DELETE CASCADE;
ALTER TABLE ONLY turnkeep.workspaces
    ADD CONSTRAINT workspaces_quest_id_fkey FOREIGN KEY (quest_id) REFERENCES turnkeep.quests(id) ON DELETE CASCADE;
