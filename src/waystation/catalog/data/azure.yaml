# A deployment that is named after its model gets that model's facts.
same_as: openai
