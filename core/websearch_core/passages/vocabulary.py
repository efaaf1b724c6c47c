"""What word matching knows of each language: its commonest words, and everyday words that mean the same."""

#: Words that say nothing about a subject. They also tell the language of a page that declares none.
COMMON_WORDS = {
    language: frozenset(words.split())
    for language, words in {
        "en": "a about an and any are as at be been being by can could did do does for from had has have how i if in "
        "is it its me my no not of on or our s should so than that the their them then there these they this those to "
        "was we were what when where which who why will with would you your",
        "de": "das dem den der des die ein eine einen für ich im ist kann mit nicht sich sind und von wann warum was "
        "welche wer werden wie wird wo wurde zu",
        "es": "como cómo con cuál cuándo de del dónde el en es la las los para por que qué quién se son su un una y",
        "fr": "au avec ce comment d dans de des du en est et l la le les où par pas pour pourquoi qu quand que quel "
        "quelle qui sont sur un une",
        "it": "che chi come con cosa da del della di dove e è gli il in la le non per perché quale quando sono un una",
        "nl": "dat de een en het hoe is met niet op te van voor waar waarom wanneer wat welke wie wordt zijn",
        "pt": "a as com como da de do dos e é em não o onde os para por qual quando que quem são um uma",
        "ru": "в где для и из как какие какой когда кто на не о по почему с что это",
    }.items()
}
#: The same for scripts without spaces, which are matched by characters and by pairs of them.
_COMMON_PAIRS = "什么 怎么 如何 哪些 哪个 多少 是什 为什 一个 可以 是否 么样 有哪 么办 です ます とは すか"
COMMON_CHARACTERS = frozenset([*"的了吗呢吧是在我你他她什么怎哪のはがをにですか", *_COMMON_PAIRS.split()])

#: A question often has the everyday word where a page has the formal one.
SYNONYMS = [
    group.split()
    for group in (
        "ad advertise marketing",
        "allow permit",
        "baseline compare",
        "begin start launch",
        "better improve outperform",
        "big large size",
        "buy purchase",
        "cancel terminate unsubscribe",
        "car vehicle",
        "change modify update edit",
        "child kid minor",
        "choose select",
        "collect gather obtain",
        "cost price fee charge pay",
        "country nation",
        "data information",
        "dataset corpus corpora benchmark",
        "delete remove erase",
        "die death",
        "disease illness",
        "doctor physician",
        "drug medicine medication",
        "end finish stop",
        "error fail problem",
        "evaluate measure metric assess",
        "fast quick speed",
        "film movie",
        "fix repair solve",
        "job employment",
        "limit maximum",
        "location place address",
        "make create build",
        "method approach technique",
        "need require",
        "phone device mobile",
        "photo image picture",
        "play portray star cast",
        "result performance score accuracy",
        "safe secure protect encrypt",
        "salary wage",
        "save store retain keep",
        "see view visible access",
        "setting option configure",
        "share disclose sell",
        "ship deliver",
        "show display",
        "write author",
        "价格 价钱 费用 收费",
        "办法 方法 步骤",
        "孩子 小孩 儿童 未成",
        "工资 薪资 报酬",
        "老公 老婆 夫妻 配偶",
        "公司 企业 单位",
        "删除 移除 清除",
        "设置 配置",
        "错误 报错 失败",
        "原因 由于 因为",
        "去世 死亡",
        "房子 房屋 住宅",
        "合同 协议",
        "作用 功效 用途",
    )
]
