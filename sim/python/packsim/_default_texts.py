"""The calibration texts of a user who gives none. They were written for packsim, to vary."""

TEXTS = (
    "The ferry left the harbour twenty minutes late, because a lorry full of apples had stalled "
    "on the ramp. Nobody on the upper deck seemed to mind. A boy counted the gulls aloud, his "
    "grandmother unfolded a map that was older than the bridge, and two surveyors argued quietly "
    'about whether the tide had turned. By noon the mainland was a grey line. "We used to row '
    'this," the old woman said, "and we thought nothing of it." The boy did not believe her, '
    "but he wrote it down in his notebook anyway, under the number of gulls.",
    "A heat pump moves heat instead of making it. Its refrigerant boils at a low temperature "
    "outdoors, is compressed, and condenses indoors, where it gives up what it has absorbed. At 7 "
    "°C a typical unit delivers about 3.5 kWh of heat for each kilowatt-hour of electricity; at "
    "-15 °C that ratio may fall below 2. Engineers therefore size the radiators first: the cooler "
    "the water in them, the less work the compressor has to do.\n\nSee also: thermodynamics, "
    "district heating, insulation.",
    "def median(values: list[float]) -> float:\n"
    '    """Return the middle value."""\n'
    "    if not values:\n"
    '        raise ValueError("no values")\n'
    "    ordered = sorted(values)\n"
    "    half = len(ordered) // 2\n"
    "    return ordered[half] if len(ordered) % 2 else (ordered[half - 1] + ordered[half]) / 2\n"
    "\n"
    "for (int i = 0; i < n; ++i) { total += a[i] * b[i]; }\n"
    "SELECT name, COUNT(*) FROM orders WHERE year >= 2019 GROUP BY name;\n",
    "Question: A tank holds 480 litres and loses 12 litres an hour. How long until it is half "
    "empty?\nAnswer: Half of 480 is 240, and 240 / 12 = 20, so it takes 20 hours.\n\nQuestion: "
    "What is the largest planet?\nAnswer: Jupiter. It is more than twice as heavy as all the "
    "other planets together.\n\nCan you explain why the sky is dark at night? Keep it short, "
    "please!",
    "The council voted 31 to 18 on Tuesday to close the old market hall for repairs, ending a "
    "dispute that began in March. Traders will move to the station square until next autumn. The "
    "works are expected to cost $4.2 million, of which the regional government will pay a third. "
    "Opponents said that rents had already risen by 9% and warned that several stalls would not "
    "return.",
    "Lentil soup (serves 4)\n\n1. Soften one onion and two carrots in olive oil.\n2. Add 250 g of "
    "red lentils, a spoon of cumin and a litre of stock.\n3. Simmer for 25 minutes, then season "
    "with lemon.\n\n- Keeps for three days\n- Freezes well\n\n## Notes\nSee "
    "https://example.org/soup for more.",
    "The tenant shall keep the premises in good repair, and shall not assign, sublet or otherwise "
    "part with possession of any part of them without the landlord's prior written consent. "
    "NOTHING IN THIS SECTION LIMITS LIABILITY FOR NEGLIGENCE. Notices under clause 14(b) take "
    "effect on delivery.",
    "Le train de nuit arrive à six heures. Der Garten ist im Winter geschlossen. ¿Dónde está la "
    "biblioteca? 今日は雨が降っています。Сегодня тепло.",
    "What a wonderful, funny and generous film; I loved every minute.",
    "honestly the battery was dead after two days and support never answered. terrible, don't buy "
    "it",
    "It was neither good nor bad.",
    "Where can I renew my passport?",
    "In 1854 the city had no sewers, and cholera returned almost every summer.",
    "Yes",
)
