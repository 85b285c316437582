package dev.drover.gateway.forge;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a delivery says, in the same words for every forge. Anyone may have written its texts.
 *
 * @param type such as {@code issue.labeled}, {@code pull_request.pushed}, {@code push} or {@code
 *     other}
 * @param name the forge's own, as in its header, or empty if that does not fit the body
 * @param repository its web address, which has been checked to be a plain http or https URL
 * @param actor who has caused it
 * @param title of the subject
 * @param body of the subject
 * @param url the subject's page
 * @param labels all that the subject has
 * @param added the labels that this event has given it
 * @param comment the text of a new comment or review
 * @param branch that was pushed, or of a pull request
 * @param base of a pull request
 * @param commit the full id of that branch's tip, which has been checked to be one
 * @param own Drover has caused it, as a mark in its text or its commit shows
 */
public record ForgeEvent(
    String type,
    String name,
    @Nullable String repository,
    @Nullable Account actor,
    @Nullable Subject subject,
    String title,
    String body,
    String url,
    List<String> labels,
    List<String> added,
    String comment,
    String branch,
    String base,
    @Nullable String commit,
    boolean draft,
    boolean own) {}
