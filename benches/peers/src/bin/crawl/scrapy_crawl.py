"""Follows every link of one site with Scrapy, and keeps nothing."""

import re
import sys

from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

SEED: str = sys.argv[1]


class Site(CrawlSpider):
    name = "site"
    start_urls = (SEED,)
    rules = (Rule(LinkExtractor(allow=f"^{re.escape(SEED)}")),)


process = CrawlerProcess(
    {
        "COOKIES_ENABLED": False,
        "DOWNLOAD_DELAY": 0,
        "LOG_LEVEL": "ERROR",
        "ROBOTSTXT_OBEY": True,
        "TELNETCONSOLE_ENABLED": False,
    }
)
process.crawl(Site)
process.start()
