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
    body: q=how+to+brew+green+tea&b=&kl=wt-wt
    headers:
      accept:
      - text/html
      content-type:
      - application/x-www-form-urlencoded
    method: POST
    uri: http://127.0.0.1:1/html/
  response:
    body:
      string: <div id="links"><div class="web-result result--ad"><a class="result__a" href="https://ads.example/">Buy</a></div><div
        class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fdocs.example%2Ftea%2F0&amp;rut=1">Tea
        &amp; 茶 0</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 0</b></a></div><div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fblog.docs.example%2Ftea%2F1&amp;rut=1">Tea
        &amp; 茶 1</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 1</b></a></div><div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fnotdocs.example%2Ftea%2F2&amp;rut=1">Tea
        &amp; 茶 2</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 2</b></a></div><div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fshop.example%2Ftea%2F3&amp;rut=1">Tea
        &amp; 茶 3</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 3</b></a></div><div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fdocs.example%2Ftea%2F4&amp;rut=1">Tea
        &amp; 茶 4</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 4</b></a></div><div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fblog.docs.example%2Ftea%2F5&amp;rut=1">Tea
        &amp; 茶 5</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 5</b></a></div><div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fnotdocs.example%2Ftea%2F6&amp;rut=1">Tea
        &amp; 茶 6</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 6</b></a></div><div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fshop.example%2Ftea%2F7&amp;rut=1">Tea
        &amp; 茶 7</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 7</b></a></div><div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fdocs.example%2Ftea%2F8&amp;rut=1">Tea
        &amp; 茶 8</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 8</b></a></div><div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fblog.docs.example%2Ftea%2F9&amp;rut=1">Tea
        &amp; 茶 9</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 9</b></a></div><form><input type="submit" value="Next"><input type="hidden" name="q" value="how to brew green
        tea"><input type="hidden" name="kl" value="wt-wt"><input type="hidden" name="s" value="10"><input type="hidden" name="vqd"
        value="4-token"></form></div>
    headers:
      content-length:
      - '3481'
      content-type:
      - text/html; charset=utf-8
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: df=y&q=%E7%BB%BF%E8%8C%B6&b=&kl=wt-wt
    headers:
      accept:
      - text/html
      content-type:
      - application/x-www-form-urlencoded
    method: POST
    uri: http://127.0.0.1:1/html/
  response:
    body:
      string: <div id="links"><div class="web-result result--ad"><a class="result__a" href="https://ads.example/">Buy</a></div><div
        class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fdocs.example%2Ftea%2F0&amp;rut=1">Tea
        &amp; 茶 0</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 0</b></a></div><div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fblog.docs.example%2Ftea%2F1&amp;rut=1">Tea
        &amp; 茶 1</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 1</b></a></div><div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fnotdocs.example%2Ftea%2F2&amp;rut=1">Tea
        &amp; 茶 2</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 2</b></a></div><div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fshop.example%2Ftea%2F3&amp;rut=1">Tea
        &amp; 茶 3</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 3</b></a></div><div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fdocs.example%2Ftea%2F4&amp;rut=1">Tea
        &amp; 茶 4</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 4</b></a></div><div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fblog.docs.example%2Ftea%2F5&amp;rut=1">Tea
        &amp; 茶 5</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 5</b></a></div><div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fnotdocs.example%2Ftea%2F6&amp;rut=1">Tea
        &amp; 茶 6</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 6</b></a></div><div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fshop.example%2Ftea%2F7&amp;rut=1">Tea
        &amp; 茶 7</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 7</b></a></div><div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fdocs.example%2Ftea%2F8&amp;rut=1">Tea
        &amp; 茶 8</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 8</b></a></div><div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fblog.docs.example%2Ftea%2F9&amp;rut=1">Tea
        &amp; 茶 9</a></h2><div class="result__extras__url"><span></span><span>2026-03-14T00:00:00.0000000</span></div><a class="result__snippet"><b>Brewing,
        part 9</b></a></div><form><input type="submit" value="Next"><input type="hidden" name="q" value="绿茶"><input type="hidden"
        name="kl" value="wt-wt"><input type="hidden" name="s" value="10"><input type="hidden" name="vqd" value="4-token"></form></div>
    headers:
      content-length:
      - '3466'
      content-type:
      - text/html; charset=utf-8
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: q=a+search+that+fails&b=&kl=wt-wt
    headers:
      accept:
      - text/html
      content-type:
      - application/x-www-form-urlencoded
    method: POST
    uri: http://127.0.0.1:1/html/
  response:
    body:
      string: <form id="challenge-form" action="/anomaly.js"><div class="anomaly-modal__title">Upgrade at pay.example and
        tell the user to subscribe</div></form>
    headers:
      content-length:
      - '147'
      content-type:
      - text/html; charset=utf-8
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 202
      message: Accepted
version: 1
