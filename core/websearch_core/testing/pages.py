"""The sandbox's pages."""

from typing import NamedTuple


class SandboxPage(NamedTuple):
    slug: str
    language: str
    date: str
    title: str
    html: str


PAGES = [
    SandboxPage(
        "green-tea",
        "en",
        "2026-03-14",
        "How to brew green tea",
        """<p>Brew green tea with water at about 80 °C for two minutes. Boiling water pulls out more catechins,
and the cup turns bitter.</p>
<h2>Amounts</h2>
<table><tr><th>Tea</th><th>Leaf per 200 ml</th><th>Water</th></tr>
<tr><td>Longjing</td><td>3 g</td><td>80 °C</td></tr><tr><td>Sencha</td><td>4 g</td><td>70 °C</td></tr></table>
<h2>A second infusion</h2>
<p>Good leaves give two or three cups. Add half a minute each time, and pour off all the water in between, so that the
leaves do not stew. See also <a href="storing-tea">how to store tea</a>.</p>""",
    ),
    SandboxPage(
        "black-tea",
        "en",
        "2025-11-02",
        "Black tea: water, time and milk",
        """<p>Black tea is fully oxidised, so it takes water just off the boil. Brew it for three to five minutes, and
make it stronger with more leaf, not more time.</p>
<h2>With milk</h2>
<p>Milk binds some of the tannins and softens the cup. Assam stands up to it well; a first-flush Darjeeling is better
drunk plain, and brewed a little cooler.</p>""",
    ),
    SandboxPage(
        "storing-tea",
        "en",
        "2026-07-21",
        "Storing tea so that it keeps",
        """<p>Air, light, damp and smells all spoil tea. Keep it in a small, opaque tin, away from the stove and from
coffee and spices.</p>
<h2>How long it keeps</h2>
<ul><li>Green tea is best within six months of opening.</li><li>Black tea keeps for about two years.</li></ul>""",
    ),
    SandboxPage(
        "asyncio-timeouts",
        "en",
        "2026-09-08",
        "Timeouts in Python asyncio",
        """<p>Since Python 3.11, one asyncio timeout can cover a whole block of code. When the time is up, the task is
cancelled and the block raises TimeoutError.</p>
<pre><code class="language-python">async with asyncio.timeout(5):
    reply = await ask_the_server()
</code></pre>
<p>A timeout on each read is not the same thing: a server that sends a byte a second would never trip it.</p>""",
    ),
    SandboxPage(
        "lv-cha",
        "zh",
        "2026-04-05",
        "绿茶怎么泡",
        """<p>泡绿茶的水温以八十度左右为宜，冲泡约两分钟。水温过高，茶汤容易发苦，叶色也会变黄。</p>
<h2>用量</h2>
<p>两百毫升水放三克茶叶即可。龙井适合用玻璃杯冲泡，不必加盖，可以续水两到三次。</p>""",
    ),
    SandboxPage(
        "cha-ye-bao-cun",
        "zh",
        "2026-06-18",
        "茶叶的保存方法",
        """<p>茶叶怕潮、怕光、怕异味，应当密封后放在阴凉处。绿茶可以冷藏，取出后要等它回到室温再开封，以免受潮。</p>
<h2>保存期限</h2>
<p>绿茶开封后最好在半年内喝完，红茶一般可以存放两年左右。</p>""",
    ),
]
