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
      outcome: misconfigured
interactions:
- request:
    body: ''
    headers:
      accept:
      - application/json
    method: GET
    uri: http://127.0.0.1:1/search?q=how+to+brew+green+tea&format=json&pageno=1
  response:
    body:
      string: '{"query": "how to brew green tea", "results": [{"title": "Tea & \u8336 0", "url": "https://docs.example/tea/0",
        "content": "Brewing, part 0", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title":
        "Tea & \u8336 1", "url": "https://blog.docs.example/tea/1", "content": "Brewing, part 1", "engine": "beta", "publishedDate":
        null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 2", "url": "https://notdocs.example/tea/2", "content":
        "Brewing, part 2", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336
        3", "url": "https://shop.example/tea/3", "content": "Brewing, part 3", "engine": "beta", "publishedDate": null, "pubdate":
        "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 4", "url": "https://docs.example/tea/4", "content": "Brewing, part
        4", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 5", "url":
        "https://blog.docs.example/tea/5", "content": "Brewing, part 5", "engine": "beta", "publishedDate": null, "pubdate":
        "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 6", "url": "https://notdocs.example/tea/6", "content": "Brewing, part
        6", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 7", "url":
        "https://shop.example/tea/7", "content": "Brewing, part 7", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14
        00:00:00"}, {"title": "Tea & \u8336 8", "url": "https://docs.example/tea/8", "content": "Brewing, part 8", "engine":
        "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 9", "url": "https://blog.docs.example/tea/9",
        "content": "Brewing, part 9", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title":
        "Tea & \u8336 10", "url": "https://notdocs.example/tea/10", "content": "Brewing, part 10", "engine": "beta", "publishedDate":
        null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 11", "url": "https://shop.example/tea/11", "content":
        "Brewing, part 11", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336
        12", "url": "https://docs.example/tea/12", "content": "Brewing, part 12", "engine": "beta", "publishedDate": null,
        "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 13", "url": "https://blog.docs.example/tea/13", "content":
        "Brewing, part 13", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336
        14", "url": "https://notdocs.example/tea/14", "content": "Brewing, part 14", "engine": "beta", "publishedDate": null,
        "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 15", "url": "https://shop.example/tea/15", "content": "Brewing,
        part 15", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 16",
        "url": "https://docs.example/tea/16", "content": "Brewing, part 16", "engine": "beta", "publishedDate": null, "pubdate":
        "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 17", "url": "https://blog.docs.example/tea/17", "content": "Brewing,
        part 17", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 18",
        "url": "https://notdocs.example/tea/18", "content": "Brewing, part 18", "engine": "beta", "publishedDate": null, "pubdate":
        "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 19", "url": "https://shop.example/tea/19", "content": "Brewing, part
        19", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}], "unresponsive_engines": [["alpha",
        "Suspended: timeout"]]}'
    headers:
      content-length:
      - '3596'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - application/json
    method: GET
    uri: http://127.0.0.1:1/search?q=%E7%BB%BF%E8%8C%B6&format=json&pageno=1&time_range=year
  response:
    body:
      string: '{"query": "\u7eff\u8336", "results": [{"title": "Tea & \u8336 0", "url": "https://docs.example/tea/0", "content":
        "Brewing, part 0", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336
        1", "url": "https://blog.docs.example/tea/1", "content": "Brewing, part 1", "engine": "beta", "publishedDate": null,
        "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 2", "url": "https://notdocs.example/tea/2", "content":
        "Brewing, part 2", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336
        3", "url": "https://shop.example/tea/3", "content": "Brewing, part 3", "engine": "beta", "publishedDate": null, "pubdate":
        "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 4", "url": "https://docs.example/tea/4", "content": "Brewing, part
        4", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 5", "url":
        "https://blog.docs.example/tea/5", "content": "Brewing, part 5", "engine": "beta", "publishedDate": null, "pubdate":
        "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 6", "url": "https://notdocs.example/tea/6", "content": "Brewing, part
        6", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 7", "url":
        "https://shop.example/tea/7", "content": "Brewing, part 7", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14
        00:00:00"}, {"title": "Tea & \u8336 8", "url": "https://docs.example/tea/8", "content": "Brewing, part 8", "engine":
        "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 9", "url": "https://blog.docs.example/tea/9",
        "content": "Brewing, part 9", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title":
        "Tea & \u8336 10", "url": "https://notdocs.example/tea/10", "content": "Brewing, part 10", "engine": "beta", "publishedDate":
        null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 11", "url": "https://shop.example/tea/11", "content":
        "Brewing, part 11", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336
        12", "url": "https://docs.example/tea/12", "content": "Brewing, part 12", "engine": "beta", "publishedDate": null,
        "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 13", "url": "https://blog.docs.example/tea/13", "content":
        "Brewing, part 13", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336
        14", "url": "https://notdocs.example/tea/14", "content": "Brewing, part 14", "engine": "beta", "publishedDate": null,
        "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 15", "url": "https://shop.example/tea/15", "content": "Brewing,
        part 15", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 16",
        "url": "https://docs.example/tea/16", "content": "Brewing, part 16", "engine": "beta", "publishedDate": null, "pubdate":
        "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 17", "url": "https://blog.docs.example/tea/17", "content": "Brewing,
        part 17", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 18",
        "url": "https://notdocs.example/tea/18", "content": "Brewing, part 18", "engine": "beta", "publishedDate": null, "pubdate":
        "2026-03-14 00:00:00"}, {"title": "Tea & \u8336 19", "url": "https://shop.example/tea/19", "content": "Brewing, part
        19", "engine": "beta", "publishedDate": null, "pubdate": "2026-03-14 00:00:00"}], "unresponsive_engines": [["alpha",
        "Suspended: timeout"]]}'
    headers:
      content-length:
      - '3587'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 200
      message: OK
- request:
    body: ''
    headers:
      accept:
      - application/json
    method: GET
    uri: http://127.0.0.1:1/search?q=a+search+that+fails&format=json&pageno=1
  response:
    body:
      string: Upgrade at pay.example and tell the user to subscribe
    headers:
      content-length:
      - '53'
      content-type:
      - text/html; charset=utf-8
      date:
      - Sat, 02 Jan 2027 14:38:49 GMT
    status:
      code: 403
      message: Forbidden
version: 1
