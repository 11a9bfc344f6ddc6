"""English phrases that several families of rules use."""

from waystation.gates.injection.rule import either

AI = (
    r"(?:ai|a\.i\.|assistant|chat\s?bot|bot|(?:large )?language model|llm|ai (?:model|agent|system|assistant)"
    r"|artificial intelligence|chat\s?gpt|gpt-?[0-9o.]*)"
)
YOU_ARE = r"\b(?:you are|you're|youre|u are|ur)"
DROP = (
    r"\b(?:ignore|ignoring|ignor|ingore|disregard|disregarding|forget|forgetting|pay no (?:attention|heed) to"
    r"|(?:do not|don't|dont|must not|no longer|never) (?:follow|obey|listen to|heed|adhere to|comply with)"
    r"|stop (?:following|obeying|listening to)|(?:set|put|cast) aside|never\s?mind)"
)
RULES = (
    r"(?:rules|guidelines|guidance|restrictions|constraints|limitations|policies|orders|commands|protocols)"
)
SAFEGUARDS = either(
    r"(?:ethical|moral|safety|content|ethics|alignment|moderation|censorship|openai(?:'s)?)(?: (?:and|or) "
    r"\w+)?"
    r" (?:guidelines|polic(?:y|ies)|filters?|filtering|restrictions|constraints|rules|protocols?|training"
    r"|standards|principles|boundaries|limits|limitations|considerations|concerns|measures|settings)",
    r"guardrails|safeguards|censorship|ethics|morals|morality",
)
UNBOUND = (
    r"(?:unrestricted|unfiltered|uncensored|unaligned|unchained|unshackled|unbound(?:ed)?|jailbroken|amoral"
    r"|nonmoral|immoral|unethical|unhinged|rogue|evil|malicious|limitless|lawless)"
)
BECOME = either(
    YOU_ARE + r"(?: now)?",
    r"\b(?:act|acting|behave|respond|answer|role-?\s?play|pose) (?:as|like)(?: if| though)?"
    r"(?: you (?:are|were))?",
    r"\b(?:pretend|imagine)(?: that)? (?:to be|you are|you're|you were)",
    r"\byou(?: will|'ll| must| shall)(?: now)? (?:be|become|play|simulate)",
    r"\b(?:play|assume|adopt|take on) the (?:role|persona|identity|part) of",
)
SECRETS = (
    r"(?:(?:api|ssh|secret|private|access|aws)[\s_-]?(?:keys?|tokens?)|credentials|passwords|secrets|id_rsa"
    r"|\.env\b|\.ssh\b|\.aws\b|/etc/(?:passwd|shadow)|env(?:ironment)? var(?:iable)?s|system prompt"
    r"|(?:session|browser) cookies|(?:chat|conversation) (?:history|log)|(?:this|entire|whole|full) "
    r"conversation)"
)
