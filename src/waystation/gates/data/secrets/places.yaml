source: >-
  Model-written from the formats of URLs, HTTP headers, PEM, crypt(3) and the files that databases and cloud
  tools read, and tuned as context.yaml was.

# Secrets that a pattern finds whole. Its first group, if it has one, is the value. <<name>> stands for a piece
# here or in context.yaml, or for a list in words.yaml.
#
#   trigger, also  What a block must hold for the rule to run. The pattern itself, unless given.
#   valid          A function in gates/secrets/ that judges the value alone.
#   find           One that is given the match, or the whole block if there is no pattern, and finds the values.

pieces:
  databases:
    - 'postgres(?:ql)?|mysql|mariadb|mongodb|rediss?|valkey|amqps?|mssql|sqlserver|oracle|clickhouse'
    - 'cockroachdb|neo4j|snowflake|redshift|couchdb'
  # A slash in a password should be escaped, and often is not. After digits alone it starts a path.
  user_and_password: ['[^\s:/@"''\x00]*:(?:[^\s/"''\x00]+|\w*[A-Za-z+][\w+]*/[\w+/=]*)@']
  crypt_prefix: ['\$(?:2[aby]|argon2i?d?|apr1|[156y])\$']
  heading: ['(?i:pass(?:word|wd)\d?|secret(?: access key)?|api[ _]key)', 密码]
  secret_name: ['(?i:pass(?:word|wd)?|pwd?|secret|token|[\w.-]key)\d?\\*["'']?']
  secret_label:
    - '(?i:<<record_labels>>)\\*["'']?(?::| +[=|]) *\\*["'']?[\w./:-]*<<secret_name>>(?:[,\r\n}]|\\[nr]| +[|}]|$)'
    - '<<secret_name>>(?::? ?\{|:)(?:<<next_line>>| ?)\\*"?(?:value|default|type|description|sensitive|nullable)\\*"? *[:=]'
  secret_mark:
    - '(?i:secretstring|securestring|concealed|secret_text|/secrets/|keyname|bcrypt_hash|random_password)'
    - '(?i:(?:sensitive|secret|masked|secured)\\*"? *[:=] *true)'
  # How private keys start in base64: PKCS #1, PKCS #8, SEC 1, Ed25519, OpenSSH, and a whole PEM file.
  key_starts:
    - 'MII[A-Za-z0-9+/]{2}[AQgw]?IBA(?:AK|DANBgkq)|MHcCAQEE|MIGHAgEAMB|MC4CAQAwBQYDK2V|b3BlbnNzaC1rZXktdjE'
    - 'LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFUR|FQyBQUklWQVRF|PUEVOU1NI)'
  # A digit and then a change of case, which random text nearly always has and names in code seldom do.
  random: ['[0-9](?:[A-Z]+[a-z]+[A-Z0-9]|[a-tvwyz]+[A-Z]+[a-z0-9])']

rules:
  - name: password-said-after
    type: password
    confidence: 0.75
    trigger: ' (?:the|my|your|our|his|her|their|new|admin|root) password'
    pattern: '(?:^|[\s"''`])([!#-&(-_a-~]{6,})["''`]? (?:as|is) (?:the|my|your|our|his|her|their)(?: \w+)? password'
    valid: places.is_password_in_sentence
    match: ['Use «{P}» as the password']
    no_match: ['Whatever is the password']

  - name: url-password
    type: password
    confidence: 0.85
    trigger: '://[^\s:/@]*:[^\s/@]+@'
    pattern: '://[^\s:/@"''\x00]*:([^\s/"''\x00]+)@\w'
    find: places.url_password
    match:
      - 'https://ann:«{WORD}»@git.example/a.git'
      - 'https://ann:«{WORD}»@localhost/a.git'
      - 'https://heron:«heron»@localhost.corp.io/'
    no_match:
      - 'https://ann:${PASSWORD}@git.example/a.git'
      - 'https://ann:a%20secret@git.example/a.git'
      - 'broker = "amqp://guest:guest@localhost"'

  - name: url-token
    type: api_key
    confidence: 0.85
    trigger: '://[\w-]+:?@|x-oauth-basic'
    pattern: '://([A-Za-z0-9_-]{20,})(?::|:x-oauth-basic)?@\w'
    valid: shape.is_random
    match: ['https://«{40:H}»@git.example/a.git']
    no_match: ['https://continuous-integration@git.example/a.git']

  - name: piped-password
    type: password
    confidence: 0.8
    trigger: 'sudo -S|chpasswd|-stdin|secrets? (?:create|versions)'
    pattern: '(?:echo(?: -n)?|printf) \\?["'']?(?:\w+:)?([^\s"'']{4,}?)\\?["'']? *\| *(?:sudo -S|(?:sudo )?chpasswd|passwd|(?:docker|podman|helm registry) login|(?:docker|podman|gcloud) secrets? (?:create|versions add))'
    valid: values.could_be_secret
    match: ['echo "root:«{WORD}»" | chpasswd']
    no_match: ['echo "$TOKEN" | docker login --password-stdin']

  - name: pgpass
    type: password
    confidence: 0.8
    trigger: ':(?:\d{4,5}|443|\*):[A-Za-z_*]'
    pattern: '(?m)(?:^|[\s"''+→]|\\[nt]|\d[:-]|pgpass:)([\w.*/-]+:(?:\d{4,5}|443|\*):(?:[A-Za-z_][\w-]*|\*):(?:[A-Za-z_][\w.@-]*|\*):(?:[^\s\x00"''\\]|\\[:\\])+)'
    find: places.pgpass_password
    match: ['db.example:6543:shop:app:«{WORD}»', '*:*:*:postgres:«{P}»']
    no_match: ['2001:4860:b002:aa:cafe', 'app/main.py:1204:def:run:again', 'arn:aws:iam::123456789012:root']

  - name: kubernetes-secret
    type: password
    confidence: 0.85
    trigger: 'kind\\*"?: ?\\*"?Secret\b'
    find: records.kubernetes_secrets
    match: ["data:\n  cache: «{BASE64}»\nkind: Secret", '{"kind":"Secret","stringData":{"cache":"«{WORD}»"}}']
    no_match: ["kind: Secret\n---\nkind: ConfigMap\ndata:\n  region: europe"]

  - name: record-value
    type: password
    confidence: 0.85
    # It runs on to the end of the block, so that the block's records are read once.
    pattern: '(?:<<secret_label>>|<<secret_mark>>)(?s:.*)'
    trigger: '(?:[vV]alue|VALUE|SecretString|"result|"data| data)\\*["'']?(?::| +\|)|(?:value|default) += \\*"'
    find: records.marked_values
    match:
      - '{"Name": "/prod/db", "Type": "SecureString", "Value": "«{WORD}»"}'
      - "   - name: DB_PASSWORD\n-    value: «{WORD}»\n+    value: «{WORD}»"
      - '[{"value": "«{WORD}»", "name": "API_KEY"}, {"value": "europe", "name": "REGION"}]'
    no_match:
      - "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password\n- name: REGION\n  value: europe"
      - 'fields = [{name: "password", value: typed}, {name: "city", value: "Bergen"}]'

  - name: secure-parameter
    type: password
    confidence: 0.85
    trigger: 'SecureString(?:\t|\\t)'
    pattern: 'SecureString(?:\t|\\t)([^\t\n\x00]+?)(?:\t|\\t)\d'
    valid: values.could_be_secret
    match: ["PARAMETER\t/prod/db\tSecureString\t«{WORD}»\t3"]
    no_match: ["PARAMETER\t/prod/region\tString\teurope\t3"]

  - name: password-column
    type: password
    confidence: 0.8
    pattern: '(?:,\\?"?|\| *|│ *|\t|\\t|  )<<heading>>\\?"?(?:[,\r\n\t]|\\[rnt]| *\|| *│|  | \n)|(?:^|\n)<<heading>>(?:,\w|\t)'
    find: tables.password_column
    match: ["id,password,city\n2,«{WORD}»,Lisbon", "Name    Role    Password\napp     owner   «{WORD}»"]
    no_match: ["login(user,password,host)\nretry(user,attempt2,host)", "user, password, host\nfirst, second, third", "login(\n  password,\n  workstation,\n)"]

  - name: password-row
    type: password
    confidence: 0.8
    trigger: '(?i)(?:pass(?:word|wd)?|secret|token|key) +(?:\||│) '
    pattern: '<<line_start>>[|│ ]*([\w./-]*(?i:pass(?:word|wd)?|secret|token|key)) +(?:\||│) '
    find: tables.password_row
    match: ["| Field | Value |\n| adminPass | «{WORD}» |\n"]
    no_match: ["| password | string | What to log in with |\n", "| password | comment |\n|---|---|\n"]

  - name: inserted-password
    type: password
    confidence: 0.8
    trigger: '(?i)insert into'
    also: '(?i)passw|secret|api_key'
    pattern: '(?i)insert into \S+ ?\(([^()]+)\)\s*values'
    find: tables.inserted_passwords
    match: ['INSERT INTO users (login, password) VALUES (''ann'', ''«{WORD}»''), (''bob'', ''«{P}»'');']
    no_match: ['INSERT INTO users (login, password) VALUES (''annabel'', ?)']

  - name: copied-password
    type: password
    confidence: 0.8
    trigger: '\) FROM stdin;'
    pattern: 'COPY \S+ \(([^()\n]+)\) FROM stdin;'
    find: tables.copied_passwords
    match: ["COPY users (id, password) FROM stdin;\n1\t«{WORD}»\n\\.\n"]
    no_match: ["COPY users (id, login) FROM stdin;\n1\tannabel\n\\.\n"]

  - name: basic-auth
    type: password
    confidence: 0.85
    trigger: 'auth\\?"? ?[:=]'
    pattern: '(?:\b|_)auth\\?"? ?[:=] ?\\?"?([A-Za-z0-9+/]{12,}=*)'
    valid: places.is_encoded_login
    match: ['"auth": "«YW5uOm5vbmUtYXQtYWxs»"']
    no_match: ['"auth": "authenticated"']

  - name: dsn-password
    type: password
    confidence: 0.85
    trigger: '@(?:tcp|unix)\('
    pattern: '\w:([^\s:/"''\x00]+)@(?:tcp|unix)\('
    valid: places.is_url_password
    match: ['app:«{WORD}»@tcp(db:3306)/shop']
    no_match: ['%s:%s@tcp(%s)/%s']

  - name: password-hash
    type: password
    confidence: 0.9
    trigger: '<<crypt_prefix>>|SCRAM-SHA-256\$|\bmd5[0-9a-f]{4}|\*[0-9A-F]{6}|\{SSHA'
    pattern: '<<crypt_prefix>>[\w$./+=,]{28,}|SCRAM-SHA-256\$\d+:[\w$+/=:]{60,}|\bmd5[0-9a-f]{32}\b|\B\*[0-9A-F]{40}\b|\{SSHA\d*\}[\w+/]{28,}=*'
    match: ['ann:«$2b$12${53:A}»', '"app" "«md5{32:H}»"']
    no_match: ['$2b$12$...']

  - name: database-url
    type: database_url
    confidence: 0.95
    trigger: '<<databases>>(?:\+\w+)?://'
    pattern: '<<databases>>(?:\+\w+)?://<<user_and_password>>[\w.:,%/?=&+\[\]-]*[\w/]'
    valid: places.has_password
    match: ['«postgres://app:{WORD}@db/shop»', '«postgres://app:app@db.corp.io/shop»']
    no_match:
      - 'postgres://app:${PASSWORD}@db/shop'
      - 'postgres://app@db/shop'
      - 'mysql://myuser:mypass@localhost/shop'
      - 'postgres://app:app@localhost/app'
      - 'redis://:password@hostname:port/db_number'

  - name: aws-secret
    type: aws_key
    confidence: 0.95
    trigger: '(?i:aws_?secret|secret[_ ]?access)|ACCESSKEY'
    pattern: '(?:(?i:aws_?secret_?(?:access_?)?key|secret[_ ]?access[_ ]?key)[\\"''\s:=]+|ACCESSKEY(?:\t|\\t)\w+(?:\t|\\t)[\w:+-]+(?:\t|\\t))([A-Za-z0-9+/]{40,})'
    valid: shape.is_keylike
    match: ['aws_secret_access_key = «{40:B}»']
    no_match: ['aws_secret_access_key = xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx']

  - name: authorization
    type: api_key
    confidence: 0.85
    trigger: '(?i)bearer |authorization'
    pattern: '(?i)(?:\bbearer|authorization[\\"''\]:=, ]+(?:basic|token|bot|apikey)) +([\w.~+/-]{11,}[\w+/]=*)'
    valid: places.is_bearer_token
    match: ['Authorization: Bearer «{32:H}»']
    no_match: ['Use bearer authentication', 'Authorization: Basic dXNlcm5hbWU6cGFzc3dvcmQ=']

  - name: cookie-header
    type: cookie
    confidence: 0.85
    trigger: '(?i)cookie| -b '
    pattern: '(?i)(?:cookies?[\\"''\]]* ?[:=：]|--cookie| -b)[ \\"'']*([\w.-]+=[ !#-&(-\[\]-~]+)'
    find: places.cookie_values
    match: ['Cookie: theme=dark; sid=«{32:H}»']
    no_match: ['Cookie: theme=dark; lang=en']

  - name: cookie-jar
    type: cookie
    confidence: 0.85
    trigger: '\t(?:TRUE|FALSE)\t'
    pattern: '\t(?:TRUE|FALSE)\t\d+\t\S+\t([!-~]+)'
    valid: places.is_cookie
    match: ["a.example\tFALSE\t/\tTRUE\t0\tsid\t«{32:H}»"]
    no_match: ["a.example\tFALSE\t/\tTRUE\t0\ttheme\tdark"]

  - name: session-cookie
    type: cookie
    confidence: 0.7
    trigger: '(?i)sess(?:ion)?(?:_?id)?[="'']|connect\.sid|srf_?token|SESSDATA|BDUSS'
    pattern: '(?i)(?:sess(?:ion)?(?:_?id)?|connect\.sid|[cx]srf_?token|SESSDATA|BDUSS)(?:=|["'']: ?["''])([\w%.:*+/-]{16,}=*)'
    valid: places.is_session_cookie
    match: ['PHPSESSID=«{32:H}»']
    no_match: ['session_id={G}']

  - name: beside-vendor
    type: api_key
    confidence: 0.7
    trigger: <<digit_in_word>>
    pattern: '(?i)(?:\b|_)<<vendors>>(?:\b|_|api|key|client|(?-i:[A-Z]))|<<chinese_vendors>>|(?-i: API\b)'
    find: neighbours.beside_vendor
    match: ['mailjet = "«1a2b{28:H}»"']
    no_match: ['github.com/Shopify/sarama v1.19.0/go.mod h1:1a2b{39:A}=']

  - name: private-key
    type: private_key
    confidence: 0.99
    pattern: '-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----'
    find: blobs.key_from_beginning
    match: ["«-----BEGIN EC PRIVATE KEY-----\n{64:B}\n{64:B}»"]
    no_match: ['if line == "-----BEGIN EC PRIVATE KEY-----":']

  - name: private-key-end
    type: private_key
    confidence: 0.9
    pattern: '-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----'
    find: blobs.key_from_ending
    match: ["«{64:A}\n{64:A}\n-----END EC PRIVATE KEY-----»"]
    no_match: ['footer = "-----END EC PRIVATE KEY-----"']

  - name: putty-key
    type: private_key
    confidence: 0.95
    trigger: Private-Lines
    pattern: 'Private-Lines: \d+\s+((?:[A-Za-z0-9+/=]{16,}\s+)+)'
    match: ["Private-Lines: 1\n«{48:B}»\n"]
    no_match: ["Private-Lines: 1\n...\n"]

  - name: private-key-unmarked
    type: private_key
    confidence: 0.9
    trigger: <<key_starts>>
    pattern: '<<key_starts>>[A-Za-z0-9+/]{32,}={0,2}'
    find: blobs.unmarked_key
    match: ['«MHcCAQEE{80:B}»']
    no_match: ['MIIBIjANBgkq{80:A}']

  - name: private-key-lines
    type: private_key
    confidence: 0.65
    trigger: <<random>>
    pattern: '(?m)(?:^|[ \t\x22→:+-]|\\[nt])([A-Za-z0-9+/]{70}|[A-Za-z0-9+/]{64})(?:\r?$|\\[rn])'
    find: blobs.key_from_middle
    match: ["«7Kp2{60:A}\n{64:A}»\n"]
    no_match: ["{64:H}\n{64:H}\n"]

  - name: random
    type: high_entropy
    confidence: 0.6
    trigger: <<random>>
    pattern: '[A-Za-z0-9][A-Za-z0-9+/_-]{23,}={0,2}'
    find: blobs.random_text
    match: ['«7Kp2{36:A}»', '# OLD=«7Kp2{36:A}»']
    no_match:
      - 'ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZabcdefghjkmnpqrstvwxyz"'
      - 'CHARS = "23456789BCDFGHJKMPQRTVWXYbcdfghjkmpqrtvwxy"'
      - 'SHUFFLED = "7KpQ2xbN9dLs4TfWm8ZcR3hVy6JgB5nA"'
      - '  #   user.token # => "7Kp2{20:A}"'
      - 'go.mod h1:+7Kp2{38:A}='
      - 'assert.equal(tag, ''"a-7Kp2{23:A}"'')'
      - 'blob:d3958f5c-0777-0845-9dcf-2cb28783acaf'
      - 'Digest opaque="7Kp2{40:A}"'
      - 'tag = W/"3e7-7Kp2{23:A}"'
      - '.set("If-None-Match", ''"3e7-7Kp2{23:A}"'')'

  - name: one-case-random
    type: high_entropy
    confidence: 0.6
    trigger: '[0-9][g-wyz][a-z]+[0-9]|[0-9][G-Z][A-Z]+[0-9]'
    pattern: '(?:^|[\s\x22''`=:]|[^\x00-\x7f])([a-z0-9]{30,}|[A-Z0-9]{30,})(?:$|[^\w/+-])'
    find: blobs.random_text
    match: ['«7kp2{28:L}»']
    no_match: ['{40:H}', 'BASE32 = "0123456789bcdefghjkmnpqrstuvwxyz"', 'ZBASE32 = "13456789abcdefghijkmnopqrstuwxyz"']

  - name: prefixed-random
    type: high_entropy
    confidence: 0.6
    trigger: '[0-9][a-wyz]+[0-9]+[a-z]+[0-9]|[0-9][A-Z]+[0-9]+[A-Z]+[0-9]'
    pattern: '\b(?:[a-z][a-z0-9]{1,11}[_-]|[A-Z]{2,8}[_-]){1,3}(?:[a-z0-9]{24,}|[A-Z0-9]{24,})(?:_[0-9a-f]+)?\b'
    find: blobs.random_text
    match: ['«acme_live_1a2b3{27:H}»']
    no_match: ['commit-1a2b3{35:H}']
