# What is no finding in text that is known to be code. Patterns are Python's, and ignore case.
source: >-
  Model-written, from the findings in the projects that benchmarks/false_alarms.py was tuned on. The reserved
  domains are those of RFC 2606 and RFC 6761.

# The files that are code. JSON, CSV and SQL are left out, since they often hold records of people.
code_files: |-
  \.(?:pyi?|pyx|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|groovy|gradle|cs|fs|swift|mm?|[ch](?:pp|xx)?|cc
    |rb|rake|erb|gemspec|php|p[lm]|lua|r|jl|dart|zig|exs?|[eh]rl|hs|ml|clj|(?:ba|z)?sh|ps1|bat|s?css|less
    |proto|graphql|tf|nix|cmake|mk|toml|ya?ml|ini|cfg|conf|lock|lockfile|diff|patch)$
  |^(?:makefile|dockerfile|gemfile|rakefile|go\.(?:mod|sum)|pom\.xml|requirements.*\.txt|.*[.-]lock\.json
    |(?:package|composer|tsconfig|npm-shrinkwrap)\.json)$

# A name counts only after one of these labels. Anywhere else it is a guess from word lists.
name_label: |-
  (?:(?:first|last|full|given|family|customer|patient|contact|employee)[ _]?name|surname|cardholder|recipient
    |patient|customer|guest|姓名|联系人|收件人|收货人|持卡人|户名)\W{1,6}$

# A finding of one of `types` is dropped if `value` is found in it, or `line` in its line up to its end.
# Those that are `made_up` also hold in a message's code blocks, which may be anything that was fenced.
# In an example, «» marks a finding in prose: one to drop in `match`, and one to keep in `no_match`.
exemptions:
  - name: reserved_domain
    made_up: true
    types: email
    value: '\.(?:example|test|invalid|localhost)$|[@.]example\.(?:com|net|org)$'
    match: ['«ann@shop.test»', '«ann@example.com»']
    no_match: ['«ann@test.corp.io»']

  - name: example_domain
    types: email
    value: |-
      [@.](?:example\w*|(?:my|your|some)?(?:domain|company|host|site)|test|foo|bar|baz|foobar|acme|email)
        \.(?:\w+|co\.\w\w)$|\.(?:local|localdomain|internal|tld)$
    match: ['to = "«ann@example.com»"', '«ann@mail.example.co.uk»', '«ann@shop.internal»']
    no_match: ['to = "«ann.berg@gmail.com»"', '«ann@example.com.mailbox.org»']

  - name: nobodys_mailbox
    types: email
    value: |-
      ^(?:\w|user(?:name)?|name|e?mail|you|me|someone|somebody|nobody|test|foo|bar|baz|from|to|sender|recipient
        |(?:john|jane)[._]?doe|no-?reply|admin|root|(?:post|web|host)master|security|support|info|contact
        |hello|help|dev|bugs|report|team)\d?@|@(?:users\.noreply\.github\.com|lists\..*|googlegroups\.com)$
    match: ['«username@gmail.com»', '«security@djangoproject.com»']
    no_match: ['«devon@gmail.com»']

  # Its owner published it with the code, and changing it would break the licence.
  - name: credit
    types: email name
    line: |-
      copyright|©|\(c\) \d{4}|(?:@|__)author|^\W*(?:author|maintainer)s?(?:_email)?\W*[:=]
    match: ['# Copyright 2020 <«ann.berg@gmail.com»>', 'author_email="«ann.berg@gmail.com»"']
    no_match: ['notify("«ann.berg@gmail.com»")']

  - name: example_ip_address
    made_up: true
    types: ip_address
    value: '^(?:1\.2\.3\.\d+|2\.3\.4\.5|3\.4\.5\.6|4\.3\.2\.1|5\.6\.7\.8|(\d+)\.\1\.\1\.\d+)$|dead|beef'
    match: ['host = "«1.2.3.4»"', 'host = "«9.9.9.9»"']
    no_match: ['host = "«81.2.69.142»"']

  - name: example_phone
    made_up: true
    types: phone
    value: '555\D{0,2}\d{4}$|1\D{0,2}2\D{0,2}3\D{0,2}4\D{0,2}5\D{0,2}6|(\d)(?:\D?\1){6}'
    match: ['phone = "«800-555-1212»"', 'phone = "«(123) 456-7890»"']
    no_match: ['phone = "«415-867-2291»"']

  - name: example_address
    types: address
    value: '^(?:123|456|789)\d? |\b(?:main|fake|example|test|any\w*) (?:st|ave|road|rd)'
    match: ['address="«123 Sesame St»"', 'address="«9 Main Street»"']
    no_match: ['address="«48 Larkspur Avenue»"']

  # A single word in Latin script identifies nobody.
  - name: single_name
    types: name
    value: '^[^\s\u3400-\u9fff]+$'
    match: ['first_name = "«David»"']
    no_match: ['customer_name = "«Maria Lopez»"']

  - name: example_name
    made_up: true
    types: name
    value: '^(?:john|jane|joe) (?:doe|smith|bloggs)$|^(?:张三|李四|王五)$'
    match: ['full_name = "«Jane Doe»"']
    no_match: ['customer_name = "«Maria Lopez»"', '# 姓名：«王建国»']

  # A digest in a lock file looks random, and a run of its digits may look like a number of any kind.
  - name: digest
    types: high_entropy phone credit_card iban cn_id
    line: |-
      (?:\b(?:sha-?(?:1|256|384|512)|md5|h1)[-:=]|\b(?:checksum|integrity|hash|shasum|sha\d+)\W{1,5})
      [\w+/=-]+$
    match: ['checksum: «4111111111111111»']
    no_match: ['card = "«4111111111111111»"']
