"""The built-in prompts in each language. Small models follow examples better than instructions."""

INSTRUCTIONS = {
    "en": "You are chatting with a friend. Answer their message in one or two short, casual "
    "sentences. Use the fact in your own words, and add no other facts.",
    "ja": "あなたは友達と雑談しています。事実を自分の言葉で使い、短い一文か二文の日本語で"
    "返事をしてください。ほかの事実は加えないでください。",
    "zh": "你正在和朋友聊天。请用自己的话运用给出的事实，用一两句简短的中文回答，"
    "不要添加其他事实。",
}
LAYOUTS = {
    "en": "Fact: {sentence}\nFriend: {message}",
    "ja": "事実: {sentence}\n友達: {message}",
    "zh": "事实: {sentence}\n朋友: {message}",
}
# What the Apprentice is taken to have said when the Wizard speaks first, with a topic and without.
OPENERS = {
    "en": ("Tell me something about {topic}.", "Hello!"),
    "ja": ("{topic}について話しましょう。", "こんにちは！"),
    "zh": ("我们聊聊{topic}吧。", "你好！"),
}
CHOOSING = {
    "en": "Sentences:\n{sentences}\n\nChat:\n{chat}\n\nWhich sentence is the best basis for the "
    "next reply? Answer with its number alone, or with 0 if none helps.",
    "ja": "文:\n{sentences}\n\n会話:\n{chat}\n\n次の返事の根拠に最も適した文はどれですか。"
    "番号だけを答えてください。どれも役に立たなければ0と答えてください。",
    "zh": "句子:\n{sentences}\n\n对话:\n{chat}\n\n哪个句子最适合作为下一条回复的依据？"
    "只回答编号；如果都没有帮助，请回答0。",
}
# A friend's message, a fact and a good reply.
EXAMPLES = {
    "en": [
        (
            "I just bought a kite for my son.",
            "Kites were first flown in China, where they were made of silk and bamboo.",
            "He'll love that! The very first ones came from China, built from silk and bamboo.",
        ),
        (
            "How long do tortoises live?",
            "Giant tortoises are among the longest-lived animals, with lifespans over 100 years.",
            "A really long time. The giant ones can get past 100 years old.",
        ),
        (
            "I've never tried curling. Is it hard?",
            "Curling is a sport in which players slide granite stones across ice toward a target.",
            "I'm not sure how hard it is, but you slide granite stones over the ice at a target.",
        ),
    ],
    "ja": [
        (
            "カメはどのくらい生きるの？",
            "ゾウガメは最も長寿な動物の一つであり、寿命は100年を超える。",
            "すごく長生きだよ。ゾウガメは100年以上生きるんだって。",
        ),
    ],
    "zh": [
        (
            "乌龟能活多久？",
            "象龟是最长寿的动物之一，寿命超过100年。",
            "可久了，象龟能活一百多年呢。",
        ),
    ],
}
