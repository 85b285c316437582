package dev.drover.gateway.reports;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.store.StoreReader;
import dev.drover.model.api.SearchPage;
import dev.drover.model.api.UsageReport;
import dev.drover.model.usage.Prices;
import io.vertx.core.Future;
import java.util.function.Function;

/** Runs searches and reports of usage. Each counts all that any gateway has acknowledged. */
public final class Reports {
  private final SessionLog log;
  private final Prices prices;

  public Reports(SessionLog log, Prices prices) {
    this.log = log;
    this.prices = prices;
  }

  Future<UsageReport> usage(UsageQuery query, Call call) {
    Function<StoreReader, UsageReport> report = query.report(prices, call.caller());
    return log.catchUp().compose(read -> log.report(call.requester(), report));
  }

  Future<SearchPage> search(SearchQuery query, Call call) {
    Function<StoreReader, SearchPage> search = query.search(call.caller());
    return log.catchUp()
        .compose(read -> log.indexed())
        .compose(
            isWhole ->
                log.report(call.requester(), search)
                    .map(page -> new SearchPage(page.hits(), page.more(), !isWhole)));
  }
}
