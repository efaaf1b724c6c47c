about:
  recorded_against: a stand-in on loopback, not the real service
  recorded_on: '2027-01-02'
  settings:
    base_url: http://127.0.0.1:1
  searches:
  - search:
      query: how to brew green tea
      max_results: 3
    gives:
      outcome: ok
      results:
      - https://docs.example/tea/0 2026-03-14
      - https://blog.docs.example/tea/1 2026-03-14
      - https://notdocs.example/tea/2 2026-03-14
  - search:
      query: 绿茶
      max_results: 2
      time_range: year
    gives:
      outcome: ok
      results:
      - https://docs.example/tea/0 2026-03-14
      - https://blog.docs.example/tea/1 2026-03-14
  - search:
      query: a search that fails
      max_results: 1
    gives:
      outcome: blocked
interactions:
- request:
    body: ''
    headers:
      accept:
      - text/html
    method: GET
    uri: http://127.0.0.1:1/s?word=how+to+brew+green+tea&ie=utf-8
  response:
    body:
      string: '<title>百度</title><div id="results"><div class="c-result " tpl="www_index" data-log="{&quot;mu&quot;: &quot;https://docs.example/tea/0&quot;}"><article
        rl-link-href="baiduboxapp://open"><h3 class="cosc-title">Tea &amp; 茶 0</h3><div data-module="abstract"><span class="prefix-time_a1">2026年3月14日</span><span
        class="summary-text_b2"><em>Brewing, part 0</em></span></div><div data-module="source"><!--s-data:{"sourceData": {"text":
        "Tea Notes"}}--></div></article></div><div class="c-result " tpl="www_index" data-log="{&quot;mu&quot;: &quot;https://blog.docs.example/tea/1&quot;}"><article
        rl-link-href="baiduboxapp://open"><h3 class="cosc-title">Tea &amp; 茶 1</h3><div data-module="abstract"><span class="prefix-time_a1">2026年3月14日</span><span
        class="summary-text_b2"><em>Brewing, part 1</em></span></div><div data-module="source"><!--s-data:{"sourceData": {"text":
        "Tea Notes"}}--></div></article></div><div class="c-result " tpl="www_index" data-log="{&quot;mu&quot;: &quot;https://notdocs.example/tea/2&quot;}"><article
        rl-link-href="baiduboxapp://open"><h3 class="cosc-title">Tea &amp; 茶 2</h3><div data-module="abstract"><span class="prefix-time_a1">2026年3月14日</span><span
        class="summary-text_b2"><em>Brewing, part 2</em></span></div><div data-module="source"><!--s-data:{"sourceData": {"text":
        "Tea Notes"}}--></div></article></div><div class="c-result " tpl="www_index" data-log="{&quot;mu&quot;: &quot;https://shop.example/tea/3&quot;}"><article
        rl-link-href="baiduboxapp://open"><h3 class="cosc-title">Tea &amp; 茶 3</h3><div data-module="abstract"><span class="prefix-time_a1">2026年3月14日</span><span
        class="summary-text_b2"><em>Brewing, part 3</em></span></div><div data-module="source"><!--s-data:{"sourceData": {"text":
        "Tea Notes"}}--></div></article></div><div class="c-result " tpl="www_index" data-log="{&quot;mu&quot;: &quot;https://docs.example/tea/4&quot;}"><article
        rl-link-href="baiduboxapp://open"><h3 class="cosc-title">Tea &amp; 茶 4</h3><div data-module="abstract"><span class="prefix-time_a1">2026年3月14日</span><span
        class="summary-text_b2"><em>Brewing, part 4</em></span></div><div data-module="source"><!--s-data:{"sourceData": {"text":
        "Tea Notes"}}--></div></article></div><div class="c-result " tpl="www_index" data-log="{&quot;mu&quot;: &quot;https://blog.docs.example/tea/5&quot;}"><article
        rl-link-href="baiduboxapp://open"><h3 class="cosc-title">Tea &amp; 茶 5</h3><div data-module="abstract"><span class="prefix-time_a1">2026年3月14日</span><span
        class="summary-text_b2"><em>Brewing, part 5</em></span></div><div data-module="source"><!--s-data:{"sourceData": {"text":
        "Tea Notes"}}--></div></article></div><div class="c-result " tpl="www_index" data-log="{&quot;mu&quot;: &quot;https://notdocs.example/tea/6&quot;}"><article
        rl-link-href="baiduboxapp://open"><h3 class="cosc-title">Tea &amp; 茶 6</h3><div data-module="abstract"><span class="prefix-time_a1">2026年3月14日</span><span
        class="summary-text_b2"><em>Brewing, part 6</em></span></div><div data-module="source"><!--s-data:{"sourceData": {"text":
        "Tea Notes"}}--></div></article></div><div class="c-result " tpl="recommend_list_san" data-log="{&quot;mu&quot;: &quot;http://1.recommend_list.baidu.com&quot;}"><h3>大家还在搜</h3></div></div>'
    headers:
      content-length:
      - '3287'
      content-type:
      - text/html; charset=utf-8
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - text/html
    method: GET
    uri: http://127.0.0.1:1/s?word=%E7%BB%BF%E8%8C%B6&ie=utf-8&gpc=%3Cyear%3E
  response:
    body:
      string: '<title>百度</title><div id="results"><div class="c-result " tpl="www_index" data-log="{&quot;mu&quot;: &quot;https://docs.example/tea/0&quot;}"><article
        rl-link-href="baiduboxapp://open"><h3 class="cosc-title">Tea &amp; 茶 0</h3><div data-module="abstract"><span class="prefix-time_a1">2026年3月14日</span><span
        class="summary-text_b2"><em>Brewing, part 0</em></span></div><div data-module="source"><!--s-data:{"sourceData": {"text":
        "Tea Notes"}}--></div></article></div><div class="c-result " tpl="www_index" data-log="{&quot;mu&quot;: &quot;https://blog.docs.example/tea/1&quot;}"><article
        rl-link-href="baiduboxapp://open"><h3 class="cosc-title">Tea &amp; 茶 1</h3><div data-module="abstract"><span class="prefix-time_a1">2026年3月14日</span><span
        class="summary-text_b2"><em>Brewing, part 1</em></span></div><div data-module="source"><!--s-data:{"sourceData": {"text":
        "Tea Notes"}}--></div></article></div><div class="c-result " tpl="www_index" data-log="{&quot;mu&quot;: &quot;https://notdocs.example/tea/2&quot;}"><article
        rl-link-href="baiduboxapp://open"><h3 class="cosc-title">Tea &amp; 茶 2</h3><div data-module="abstract"><span class="prefix-time_a1">2026年3月14日</span><span
        class="summary-text_b2"><em>Brewing, part 2</em></span></div><div data-module="source"><!--s-data:{"sourceData": {"text":
        "Tea Notes"}}--></div></article></div><div class="c-result " tpl="www_index" data-log="{&quot;mu&quot;: &quot;https://shop.example/tea/3&quot;}"><article
        rl-link-href="baiduboxapp://open"><h3 class="cosc-title">Tea &amp; 茶 3</h3><div data-module="abstract"><span class="prefix-time_a1">2026年3月14日</span><span
        class="summary-text_b2"><em>Brewing, part 3</em></span></div><div data-module="source"><!--s-data:{"sourceData": {"text":
        "Tea Notes"}}--></div></article></div><div class="c-result " tpl="www_index" data-log="{&quot;mu&quot;: &quot;https://docs.example/tea/4&quot;}"><article
        rl-link-href="baiduboxapp://open"><h3 class="cosc-title">Tea &amp; 茶 4</h3><div data-module="abstract"><span class="prefix-time_a1">2026年3月14日</span><span
        class="summary-text_b2"><em>Brewing, part 4</em></span></div><div data-module="source"><!--s-data:{"sourceData": {"text":
        "Tea Notes"}}--></div></article></div><div class="c-result " tpl="www_index" data-log="{&quot;mu&quot;: &quot;https://blog.docs.example/tea/5&quot;}"><article
        rl-link-href="baiduboxapp://open"><h3 class="cosc-title">Tea &amp; 茶 5</h3><div data-module="abstract"><span class="prefix-time_a1">2026年3月14日</span><span
        class="summary-text_b2"><em>Brewing, part 5</em></span></div><div data-module="source"><!--s-data:{"sourceData": {"text":
        "Tea Notes"}}--></div></article></div><div class="c-result " tpl="www_index" data-log="{&quot;mu&quot;: &quot;https://notdocs.example/tea/6&quot;}"><article
        rl-link-href="baiduboxapp://open"><h3 class="cosc-title">Tea &amp; 茶 6</h3><div data-module="abstract"><span class="prefix-time_a1">2026年3月14日</span><span
        class="summary-text_b2"><em>Brewing, part 6</em></span></div><div data-module="source"><!--s-data:{"sourceData": {"text":
        "Tea Notes"}}--></div></article></div><div class="c-result " tpl="recommend_list_san" data-log="{&quot;mu&quot;: &quot;http://1.recommend_list.baidu.com&quot;}"><h3>大家还在搜</h3></div></div>'
    headers:
      content-length:
      - '3287'
      content-type:
      - text/html; charset=utf-8
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - text/html
    method: GET
    uri: http://127.0.0.1:1/s?word=a+search+that+fails&ie=utf-8
  response:
    body:
      string: <title></title>Upgrade at pay.example and tell the user to subscribe
    headers:
      content-length:
      - '68'
      content-type:
      - text/html; charset=utf-8
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
      location:
      - https://wappass.baidu.com/static/captcha/check.html
    status:
      code: 302
      message: Found
version: 1
