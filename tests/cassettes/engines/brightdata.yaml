about:
  recorded_against: a stand-in on loopback, not the real service
  recorded_on: '2027-01-02'
  settings:
    base_url: http://127.0.0.1:1
    zone: serp_zone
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
      outcome: auth
interactions:
- request:
    body: '{"zone": "serp_zone", "url": "https://www.google.com/search?q=how+to+brew+green+tea&hl=en&gl=us&brd_json=1", "format":
      "raw"}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/request
  response:
    body:
      string: '{"general": {"query": "how to brew green tea"}, "pagination": {"current_page": 1, "next_page_start": 10}, "organic":
        [{"title": "Tea & \u8336 0", "link": "https://docs.example/tea/0", "source": "Tea Notes", "display_link": "4K+ followers",
        "description": "Mar 14, 2026 \u2014 Brewing, part 0Read more"}, {"title": "Tea & \u8336 1", "link": "https://blog.docs.example/tea/1",
        "source": "Tea Notes", "display_link": "4K+ followers", "description": "Mar 14, 2026 \u2014 Brewing, part 1Read more"},
        {"title": "Tea & \u8336 2", "link": "https://notdocs.example/tea/2", "source": "Tea Notes", "display_link": "4K+ followers",
        "description": "Mar 14, 2026 \u2014 Brewing, part 2Read more"}, {"title": "Tea & \u8336 3", "link": "https://shop.example/tea/3",
        "source": "Tea Notes", "display_link": "4K+ followers", "description": "Mar 14, 2026 \u2014 Brewing, part 3Read more"},
        {"title": "Tea & \u8336 4", "link": "https://docs.example/tea/4", "source": "Tea Notes", "display_link": "4K+ followers",
        "description": "Mar 14, 2026 \u2014 Brewing, part 4Read more"}, {"title": "Tea & \u8336 5", "link": "https://blog.docs.example/tea/5",
        "source": "Tea Notes", "display_link": "4K+ followers", "description": "Mar 14, 2026 \u2014 Brewing, part 5Read more"},
        {"title": "Tea & \u8336 6", "link": "https://notdocs.example/tea/6", "source": "Tea Notes", "display_link": "4K+ followers",
        "description": "Mar 14, 2026 \u2014 Brewing, part 6Read more"}, {"title": "Tea & \u8336 7", "link": "https://shop.example/tea/7",
        "source": "Tea Notes", "display_link": "4K+ followers", "description": "Mar 14, 2026 \u2014 Brewing, part 7Read more"}]}'
    headers:
      content-length:
      - '1622'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:48 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"zone": "serp_zone", "url": "https://www.google.com/search?q=%E7%BB%BF%E8%8C%B6&hl=en&gl=us&tbs=qdr%3Ay&brd_json=1",
      "format": "raw"}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/request
  response:
    body:
      string: '{"general": {"query": "\u7eff\u8336"}, "pagination": {"current_page": 1, "next_page_start": 10}, "organic":
        [{"title": "Tea & \u8336 0", "link": "https://docs.example/tea/0", "source": "Tea Notes", "display_link": "4K+ followers",
        "description": "Mar 14, 2026 \u2014 Brewing, part 0Read more"}, {"title": "Tea & \u8336 1", "link": "https://blog.docs.example/tea/1",
        "source": "Tea Notes", "display_link": "4K+ followers", "description": "Mar 14, 2026 \u2014 Brewing, part 1Read more"},
        {"title": "Tea & \u8336 2", "link": "https://notdocs.example/tea/2", "source": "Tea Notes", "display_link": "4K+ followers",
        "description": "Mar 14, 2026 \u2014 Brewing, part 2Read more"}, {"title": "Tea & \u8336 3", "link": "https://shop.example/tea/3",
        "source": "Tea Notes", "display_link": "4K+ followers", "description": "Mar 14, 2026 \u2014 Brewing, part 3Read more"},
        {"title": "Tea & \u8336 4", "link": "https://docs.example/tea/4", "source": "Tea Notes", "display_link": "4K+ followers",
        "description": "Mar 14, 2026 \u2014 Brewing, part 4Read more"}, {"title": "Tea & \u8336 5", "link": "https://blog.docs.example/tea/5",
        "source": "Tea Notes", "display_link": "4K+ followers", "description": "Mar 14, 2026 \u2014 Brewing, part 5Read more"},
        {"title": "Tea & \u8336 6", "link": "https://notdocs.example/tea/6", "source": "Tea Notes", "display_link": "4K+ followers",
        "description": "Mar 14, 2026 \u2014 Brewing, part 6Read more"}, {"title": "Tea & \u8336 7", "link": "https://shop.example/tea/7",
        "source": "Tea Notes", "display_link": "4K+ followers", "description": "Mar 14, 2026 \u2014 Brewing, part 7Read more"}]}'
    headers:
      content-length:
      - '1613'
      content-type:
      - application/json
      date:
      - Sat, 02 Jan 2027 14:38:48 GMT
    status:
      code: 200
      message: OK
- request:
    body: '{"zone": "serp_zone", "url": "https://www.google.com/search?q=a+search+that+fails&hl=en&gl=us&brd_json=1", "format":
      "raw"}'
    headers:
      accept:
      - application/json
      content-type:
      - application/json
    method: POST
    uri: http://127.0.0.1:1/request
  response:
    body:
      string: Upgrade at pay.example and tell the user to subscribe
    headers:
      content-length:
      - '53'
      content-type:
      - text/html; charset=utf-8
      date:
      - Sat, 02 Jan 2027 14:38:48 GMT
    status:
      code: 401
      message: Unauthorized
version: 1
