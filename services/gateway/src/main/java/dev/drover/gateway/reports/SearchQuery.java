package dev.drover.gateway.reports;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.store.ReportQueries;
import dev.drover.gateway.store.StoreReader;
import dev.drover.model.api.SearchPage;
import dev.drover.model.internal.Schema;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The parameters of a search of the transcripts.
 *
 * @param q words that one event must all have. Quotes make a phrase, and {@code *} ends a prefix.
 * @param label only sessions with these labels, each written as {@code key=value}
 * @param session only this session
 * @param agent only this agent's sessions
 * @param project only this project's sessions
 */
public record SearchQuery(
    String q,
    @JsonFormat(with = JsonFormat.Feature.ACCEPT_SINGLE_VALUE_AS_ARRAY) List<String> label,
    @Nullable String session,
    @Nullable String agent,
    @Nullable String project,
    @Schema(min = 1, max = 1000, byDefault = "50") @Nullable Integer limit) {
  /** Checks the parameters, and returns what does the search. */
  public Function<StoreReader, SearchPage> search(Caller caller) {
    Fields.checkArgument("q", q);
    int most = Fields.within("limit", requireNonNullElse(limit, 50), 1, 1000);
    ReportQueries.Scope scope =
        new ReportQueries.Scope(
            session, agent, project, null, Fields.pairs(label), caller.reader());
    return store -> {
      List<SearchPage.Hit> hits = store.reports().search(q, scope, most + 1);
      return new SearchPage(hits.stream().limit(most).toList(), hits.size() > most);
    };
  }
}
