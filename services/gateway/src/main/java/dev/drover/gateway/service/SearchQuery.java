package dev.drover.gateway.service;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.drover.gateway.replica.Reports;
import dev.drover.gateway.replica.StoreReader;
import dev.drover.model.api.SearchPage;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The parameters of a search of the transcripts. Each {@code label} is {@code key=value}. */
record SearchQuery(
    String q,
    @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY) List<String> label,
    @Nullable String session,
    @Nullable String agent,
    @Nullable String project,
    @Nullable Integer limit) {
  /** Checks the parameters, and returns what does the search. */
  Function<StoreReader, SearchPage> search(Caller caller) {
    Fields.checkArgument("q", q);
    int most = Fields.within("limit", requireNonNullElse(limit, 50), 1, 1000);
    Reports.Scope scope =
        new Reports.Scope(session, agent, project, null, Fields.pairs(label), caller.reader());
    return store -> {
      List<SearchPage.Hit> hits = store.reports().search(q, scope, most + 1);
      return new SearchPage(hits.stream().limit(most).toList(), hits.size() > most);
    };
  }
}
